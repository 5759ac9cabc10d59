//! Outside services that an adult has connected: Home Assistant, a shop, and
//! calendars. No tool reaches the methods that change them, since an assistant that could choose an
//! address could send the household's business anywhere. Tokens are kept encrypted, and never come
//! back out.

use std::collections::BTreeMap;

use serde::{Serialize, de::DeserializeOwned};

use super::{Caller, Commit, Guard};
use crate::{
    home::world::{device::SIMULATED, order::Shop, state::Readings},
    outside::{
        devices::{
            Port,
            home_assistant::{self, HomeAssistant},
            simulated::Simulated,
        },
        notify, shop,
    },
    store::{Condition, Loaded, keys, records::CONNECTION},
    values::{Error, Result},
};

const CALENDAR: &str = "calendar/";
const SHOP: &str = "shop";
const HOME_ASSISTANT: &str = "home-assistant";
/// The household's key itself signs the audit chain, so another is derived for this.
const ENCRYPTION: &[u8] = b"steward/connections";

pub struct Connections<'a>(&'a Guard);

impl Guard {
    pub fn connections(&self) -> Connections<'_> {
        Connections(self)
    }
}

/// The device back ends of one household.
pub struct Ports {
    simulated: Simulated,
    real: Result<Option<HomeAssistant>>,
}

impl Ports {
    pub fn of(&self, entity: &str) -> Option<&dyn Port> {
        match &self.real {
            _ if entity.starts_with(SIMULATED) => Some(&self.simulated),
            Ok(Some(real)) => Some(real),
            Ok(None) | Err(_) => None,
        }
    }
}

fn not_connected() -> Error {
    Error::outside("Home Assistant is not connected. An adult can connect it in Steward's console.")
}

async fn read_secret<T: DeserializeOwned>(loaded: &Loaded, id: &str) -> Result<Option<T>> {
    let Some(encrypted) = loaded.records.fetch::<String>(&CONNECTION, id).await? else {
        return Ok(None);
    };
    let plain = keys::decrypt(
        loaded.derive(ENCRYPTION).as_ref(),
        &CONNECTION.sort_key(id),
        &encrypted.value,
    )?;
    serde_json::from_slice(&plain).map_err(|_| Error::damaged("a connection"))
}

impl Connections<'_> {
    async fn save_secret(
        &self,
        owner: &Caller,
        id: &str,
        value: &(impl Serialize + Sync),
        summary: &str,
    ) -> Result<()> {
        let loaded = self.0.admit(owner, &[]).await?;
        let plain = serde_json::to_vec(value).map_err(Error::internal)?;
        let encrypted = keys::encrypt(
            loaded.derive(ENCRYPTION).as_ref(),
            &CONNECTION.sort_key(id),
            &plain,
        )?;
        let write = |commit: &mut Commit| {
            commit.put(
                commit.records.item(&CONNECTION, id),
                &encrypted,
                Condition::Always,
            )
        };
        self.0.credentials().change(owner, summary, write).await
    }

    async fn delete_secret(&self, owner: &Caller, id: &str, summary: &str) -> Result<()> {
        let loaded = self.0.admit(owner, &[CONNECTION.sort_key(id)]).await?;
        if loaded.items.is_empty() {
            return Ok(());
        }
        let delete = |commit: &mut Commit| {
            commit.batch.delete(commit.records.key(&CONNECTION, id));
            Ok(())
        };
        self.0.credentials().change(owner, summary, delete).await
    }
}

/// Home Assistant.
impl Connections<'_> {
    /// Tries the connection first, and returns how many entities it offers.
    pub async fn connect_home_assistant(
        &self,
        owner: &Caller,
        url: &str,
        token: &str,
        from_afar: bool,
    ) -> Result<usize> {
        let connection = home_assistant::Connection::checked(url, token, from_afar).await?;
        let count = HomeAssistant::new(connection.clone())?
            .count_entities()
            .await?;
        let loaded = self.0.admit(owner, &[]).await?;
        // One that cannot be read is replaced.
        let known = read_secret(&loaded, HOME_ASSISTANT).await.unwrap_or(None);
        if known.as_ref() != Some(&connection) {
            self.save_secret(
                owner,
                HOME_ASSISTANT,
                &connection,
                "I connected Home Assistant.",
            )
            .await?;
        }
        Ok(count)
    }

    pub async fn disconnect_home_assistant(&self, owner: &Caller) -> Result<()> {
        self.delete_secret(owner, HOME_ASSISTANT, "I disconnected Home Assistant.")
            .await
    }

    pub async fn home_assistant_address(&self, owner: &Caller) -> Result<Option<String>> {
        let loaded = self.0.admit(owner, &[]).await?;
        let connection: Option<home_assistant::Connection> =
            read_secret(&loaded, HOME_ASSISTANT).await?;
        Ok(connection.map(|connection| connection.url))
    }

    pub async fn home_assistant(&self, loaded: &Loaded) -> Result<HomeAssistant> {
        let connection = read_secret(loaded, HOME_ASSISTANT).await?;
        HomeAssistant::new(connection.ok_or_else(not_connected)?)
    }

    pub async fn ports(&self, loaded: &Loaded) -> Ports {
        let connection = read_secret(loaded, HOME_ASSISTANT).await;
        Ports {
            simulated: Simulated(loaded.records.clone()),
            real: connection.and_then(|connection| connection.map(HomeAssistant::new).transpose()),
        }
    }

    /// Home Assistant being down is a fact for planning to work with, not an error.
    pub(super) async fn readings(&self, loaded: &Loaded, with_simulated: bool) -> Result<Readings> {
        let ports = self.ports(loaded).await;
        let mut readings = Readings::default();
        if with_simulated {
            readings.entities = ports.simulated.read_all().await?;
        }
        let real = match ports.real {
            Ok(Some(real)) => real.read_all().await,
            Ok(None) if with_simulated => Ok(BTreeMap::new()),
            Ok(None) => Err(not_connected()),
            Err(error) => Err(error),
        };
        match real {
            Ok(entities) => readings.entities.extend(entities),
            Err(error) => readings.trouble = Some(error.message),
        }
        Ok(readings)
    }
}

/// The shop.
impl Connections<'_> {
    pub async fn shop_connection(&self, loaded: &Loaded) -> Result<Option<shop::Connection>> {
        read_secret(loaded, SHOP).await
    }

    pub async fn shop(&self, owner: &Caller) -> Result<Option<Shop>> {
        let loaded = self.0.admit(owner, &[]).await?;
        let connection = self.shop_connection(&loaded).await?;
        Ok(connection.map(|connection| connection.shop()))
    }

    pub async fn connect_instacart(
        &self,
        owner: &Caller,
        key: &str,
        is_development: bool,
    ) -> Result<()> {
        let connection = shop::Connection::instacart(keys::random_id()?, key, is_development)?;
        self.save_secret(owner, SHOP, &connection, "I connected Instacart.")
            .await
    }

    /// Returns the secret with which orders are signed.
    pub async fn connect_shop_webhook(&self, owner: &Caller, url: &str) -> Result<String> {
        let secret = keys::random::<32>()?;
        let connection = shop::Connection::webhook(keys::random_id()?, url, &secret)?;
        self.save_secret(owner, SHOP, &connection, "I connected a shop's webhook.")
            .await?;
        Ok(notify::secret_text(&secret))
    }

    pub async fn disconnect_shop(&self, owner: &Caller) -> Result<()> {
        self.delete_secret(owner, SHOP, "I disconnected the shop.")
            .await
    }
}

/// Subscribed calendars. Whoever has such an address can read the calendar.
impl Connections<'_> {
    pub async fn calendar_address(&self, loaded: &Loaded, key: &str) -> Result<Option<String>> {
        read_secret(loaded, &format!("{CALENDAR}{key}")).await
    }

    pub async fn set_calendar_address(
        &self,
        owner: &Caller,
        key: &str,
        address: Option<&str>,
    ) -> Result<()> {
        let id = format!("{CALENDAR}{key}");
        match address {
            Some(address) => {
                self.save_secret(owner, &id, &address, "I stored a calendar's address.")
                    .await
            }
            None => {
                self.delete_secret(owner, &id, "I erased a calendar's address.")
                    .await
            }
        }
    }
}
