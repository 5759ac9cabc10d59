//! `steward home-assistant`.

use clap::Subcommand;

use super::{place::Place, terminal};
use crate::{
    guard::{Caller, Guard},
    home::{
        house::{Circuit, setup::Exposure},
        household::Household,
        world::device::Device,
    },
    jobs::inbox,
    plan::Doc,
    tools::handles,
    values::{Error, Result, speech, times},
};

#[derive(Subcommand)]
pub enum Action {
    /// Test an address, with a long-lived access token from standard input, and keep both
    Connect { url: String },
    /// List the locks, lights, switches, thermostats and power sensors that it has
    Entities,
    /// Let Steward see an entity, or change how. A power sensor becomes a circuit
    Expose {
        entity: String,
        /// What people call it [default: its name in Home Assistant]
        #[arg(long)]
        name: Option<String>,
        /// For a switch: whether a person must approve each use [default: true, since it may be a garage door]
        #[arg(long, value_name = "BOOL")]
        needs_person: Option<bool>,
        /// For a circuit: the exposed switch that pauses it, or thermostat that puts it in eco; "" for none
        #[arg(long, value_name = "ENTITY")]
        control: Option<String>,
        /// For a circuit: what it draws in eco
        #[arg(long, value_name = "KW")]
        eco_kw: Option<f64>,
        /// For a circuit: what it draws during one run or charge
        #[arg(long, value_name = "KW")]
        run_kw: Option<f64>,
        /// For a circuit: how long one run or charge takes
        #[arg(long, value_name = "MINUTES")]
        run_minutes: Option<u32>,
    },
    /// Stop Steward seeing an entity
    Hide { entity: String },
    /// Choose a to-do list, such as Alexa's, whose items move onto the shopping list. Alone, show how that is going
    Inbox {
        /// Such as todo.shopping_list
        #[arg(group = "change")]
        entity: Option<String>,
        /// Move what is on it now, without waiting for the next check
        #[arg(long, group = "change")]
        check: bool,
        /// Stop taking from it
        #[arg(long, group = "change")]
        off: bool,
    },
    /// Forget the address and the token, and turn the inbox off
    Disconnect,
}

fn entities(home: &Household) -> Result<String> {
    let readings = home.readings()?;
    let devices = home.all::<Device>()?;
    let circuits = home.all::<Circuit>()?;
    let line = |(entity, reading): (&String, &crate::home::world::state::Reading)| {
        let is_exposed = devices.iter().any(|device| device.entity == *entity)
            || circuits.iter().any(|circuit| circuit.meter == *entity);
        format!(
            "{:8}{:8}{entity}  ({})",
            if is_exposed { "exposed" } else { "" },
            reading.kind.to_string(),
            reading.name
        )
    };
    readings.trouble.clone().map_or_else(
        || {
            Ok(readings
                .entities
                .iter()
                .map(line)
                .collect::<Vec<_>>()
                .join("\n"))
        },
        |trouble| Err(Error::unavailable(trouble)),
    )
}

async fn describe_inbox(guard: &Guard, owner: &Caller) -> Result<String> {
    let Some(list) = inbox::chosen(guard, owner).await? else {
        let lists = inbox::offered(guard, owner).await?;
        if lists.is_empty() {
            return Ok("There is no inbox, and Home Assistant has no to-do list that Steward can clear. Add its Shopping list or Alexa Devices integration.".into());
        }
        let mut lines = vec![
            "There is no inbox. Choose one with `steward home-assistant inbox ENTITY`:".to_owned(),
        ];
        for list in lists {
            lines.push(format!("  {}  ({})", list.entity, list.name));
        }
        return Ok(lines.join("\n"));
    };
    let checks = inbox::checks(guard, owner).await?;
    let how = match (checks.trouble, checks.last_success) {
        (Some(trouble), _) => format!(
            "It has been failing since {}. {}",
            times::utc(trouble.since),
            trouble.why
        ),
        (None, Some(at)) => format!("It was last checked at {}.", times::utc(at)),
        (None, None) => {
            "It has not been checked yet: `steward serve` or `steward tick` does that.".into()
        }
    };
    Ok(format!(
        "The inbox is {} ({}). {how}",
        list.name, list.entity
    ))
}

pub async fn run(place: &Place, action: Action) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let edit = match action {
        Action::Connect { url } => {
            let token = terminal::read_secret("Long-lived access token")?;
            let from_afar = place.is_served_from_afar();
            let count = guard
                .connections()
                .connect_home_assistant(&owner, &url, &token, from_afar)
                .await?;
            return terminal::say(format_args!(
                "Connected. Steward sees none of its {} until you expose them: see `steward home-assistant entities`.",
                speech::count(count, "device")
            ));
        }
        Action::Entities => {
            return terminal::say(guard.read(&owner, &[Doc::House], entities).await?);
        }
        Action::Inbox { entity, check, off } => {
            let said = match entity {
                Some(entity) => inbox::choose(&guard, &owner, &entity).await,
                None if check => inbox::check_now(&guard, &owner).await,
                None if off => inbox::turn_off(&guard, &owner).await,
                None => describe_inbox(&guard, &owner).await,
            };
            return terminal::say(said?);
        }
        Action::Disconnect => {
            guard
                .connections()
                .disconnect_home_assistant(&owner)
                .await?;
            inbox::turn_off(&guard, &owner).await?;
            return terminal::say("Home Assistant is disconnected.");
        }
        Action::Hide { entity } => Exposure {
            entity,
            hide: true,
            ..Exposure::default()
        },
        Action::Expose {
            entity,
            name,
            needs_person,
            control,
            eco_kw,
            run_kw,
            run_minutes,
        } => Exposure {
            entity,
            name,
            hide: false,
            needs_person,
            control,
            eco_kw,
            run_kw,
            run_minutes,
        },
    };
    let command = handles::EXPOSE.edit(edit);
    let outcome = guard.submit_as_owner(&owner, command).await?;
    terminal::show_plan(&outcome.report)?;
    terminal::conclude(outcome.into(), false)
}
