//! Outside services that an adult has connected. Their tokens are kept encrypted under the household's key, and never come back out.

use std::sync::Arc;

use ring::hmac;
use serde::{Serialize, de::DeserializeOwned};

use super::{Caller, Guard};
use crate::{
    home::{assistant::orders::Shop, house::SIMULATED, world::state::Readings},
    outside::{
        devices::{
            Port,
            home_assistant::{Connection, HomeAssistant},
            simulated::Simulated,
        },
        notify, shop,
    },
    store::{Condition, Write, keys, load::Loaded, record},
    values::{Error, Result},
};

const SHOP: &str = "connection#shop";
const HOME_ASSISTANT: &str = "connection#home-assistant";

/// The back ends of one household.
pub(super) struct Ports {
    simulated: Arc<dyn Port>,
    real: Result<Option<Arc<dyn Port>>>,
}

impl Ports {
    pub fn of(&self, entity: &str) -> Option<Arc<dyn Port>> {
        if entity.starts_with(SIMULATED) {
            Some(self.simulated.clone())
        } else {
            self.real.clone().ok()?
        }
    }
}

impl Guard {
    /// Derived, since the household's key itself signs the audit chain.
    fn encryption_key(&self, loaded: &Loaded) -> Result<hmac::Tag> {
        loaded.derive(&self.keys, b"steward/connections")
    }

    pub(super) async fn secret<T: DeserializeOwned>(
        &self,
        loaded: &Loaded,
        sort_key: &str,
    ) -> Result<Option<T>> {
        let Some((sealed, _)) =
            record::fetch::<String>(&*self.table, &loaded.key(sort_key)).await?
        else {
            return Ok(None);
        };
        let plain = keys::decrypt(self.encryption_key(loaded)?.as_ref(), sort_key, &sealed)?;
        serde_json::from_slice(&plain).map_err(|_| Error::damaged("a connection"))
    }

    pub(super) async fn set_secret(
        &self,
        owner: &Caller,
        sort_key: &str,
        value: Option<&(impl Serialize + Sync)>,
        summary: &str,
    ) -> Result<()> {
        let loaded = self.load(owner, &[], &[]).await?;
        let write = match value {
            Some(value) => {
                let sealed = keys::encrypt(
                    self.encryption_key(&loaded)?.as_ref(),
                    sort_key,
                    &serde_json::to_vec(value).map_err(Error::internal)?,
                )?;
                Write::Put(
                    record::small(loaded.key(sort_key), &sealed, None)?,
                    Condition::Always,
                )
            }
            None => Write::Delete(loaded.key(sort_key), Condition::Always),
        };
        self.secure(owner, summary, &[write]).await
    }

    /// Tries the connection first, and returns how many entities it offers. No tool reaches this.
    pub async fn connect_home_assistant(
        &self,
        owner: &Caller,
        url: &str,
        token: &str,
        from_afar: bool,
    ) -> Result<usize> {
        let connection = Connection::checked(url, token, from_afar).await?;
        let count = HomeAssistant::new(connection.clone())?
            .read_all()
            .await?
            .len();
        if self
            .secret::<Connection>(&self.load(owner, &[], &[]).await?, HOME_ASSISTANT)
            .await?
            .as_ref()
            != Some(&connection)
        {
            self.set_secret(
                owner,
                HOME_ASSISTANT,
                Some(&connection),
                "I connected Home Assistant.",
            )
            .await?;
        }
        Ok(count)
    }

    pub async fn disconnect_home_assistant(&self, owner: &Caller) -> Result<()> {
        match self.home_assistant_address(owner).await? {
            Some(_) => {
                self.set_secret(
                    owner,
                    HOME_ASSISTANT,
                    None::<&Connection>,
                    "I disconnected Home Assistant.",
                )
                .await
            }
            None => Ok(()),
        }
    }

    pub async fn home_assistant_address(&self, owner: &Caller) -> Result<Option<String>> {
        Ok(self
            .secret::<Connection>(&self.load(owner, &[], &[]).await?, HOME_ASSISTANT)
            .await?
            .map(|connection| connection.url))
    }

    pub(super) async fn shop(&self, loaded: &Loaded) -> Result<Option<shop::Connection>> {
        self.secret(loaded, SHOP).await
    }

    pub async fn connected_shop(&self, owner: &Caller) -> Result<Option<Shop>> {
        Ok(self
            .shop(&self.load(owner, &[], &[]).await?)
            .await?
            .map(|connection| connection.shop()))
    }

    /// No tool reaches this, or the two below.
    pub async fn connect_instacart(
        &self,
        owner: &Caller,
        key: &str,
        is_development: bool,
    ) -> Result<()> {
        let connection = shop::Connection::instacart(keys::random_id()?, key, is_development)?;
        self.set_secret(owner, SHOP, Some(&connection), "I connected Instacart.")
            .await
    }

    /// Returns the secret with which orders are signed.
    pub async fn connect_shop_webhook(&self, owner: &Caller, url: &str) -> Result<String> {
        let secret = keys::random::<32>()?;
        let connection = shop::Connection::webhook(keys::random_id()?, url, &secret)?;
        self.set_secret(
            owner,
            SHOP,
            Some(&connection),
            "I connected a shop's webhook.",
        )
        .await
        .map(|()| notify::secret_text(&secret))
    }

    pub async fn disconnect_shop(&self, owner: &Caller) -> Result<()> {
        match self.connected_shop(owner).await? {
            Some(_) => {
                self.set_secret(
                    owner,
                    SHOP,
                    None::<&shop::Connection>,
                    "I disconnected the shop.",
                )
                .await
            }
            None => Ok(()),
        }
    }

    pub(super) async fn ports(&self, loaded: &Loaded) -> Ports {
        let real = self
            .secret(loaded, HOME_ASSISTANT)
            .await
            .and_then(|connection| connection.map(HomeAssistant::new).transpose());
        Ports {
            simulated: Arc::new(Simulated {
                table: self.table.clone(),
                key: Simulated::key(&loaded.partition),
            }),
            real: real.map(|real| real.map(|real| Arc::new(real) as Arc<dyn Port>)),
        }
    }

    /// Home Assistant being down is a fact for planning to work with, not an error.
    pub(super) async fn readings(&self, loaded: &Loaded, with_simulated: bool) -> Result<Readings> {
        let ports = self.ports(loaded).await;
        let mut readings = Readings::default();
        if with_simulated {
            readings.entities = ports.simulated.read_all().await?;
        }
        let real = match &ports.real {
            Ok(Some(real)) => real.read_all().await,
            Ok(None) if with_simulated => Ok(Default::default()),
            Ok(None) => Err(Error::unavailable(
                "Home Assistant is not connected. An adult can connect it in Steward's console.",
            )),
            Err(error) => Err(error.clone()),
        };
        match real {
            Ok(entities) => readings.entities.extend(entities),
            Err(error) => readings.trouble = Some(error.message),
        }
        Ok(readings)
    }
}
