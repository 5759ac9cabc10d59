//! `steward shop`.

use clap::Subcommand;

use super::{place::Place, terminal};
use crate::{home::pantry::prices::PriceEdit, tools::handles, values::Result};

#[derive(Subcommand)]
pub enum Action {
    /// Turn each order into an Instacart link, with an API key from standard input
    Instacart {
        /// The key is for their development server
        #[arg(long)]
        development: bool,
    },
    /// Post each order to an address, and print the secret that signs them
    Webhook { url: String },
    /// Put orders on the shopping list instead
    Off,
    /// Set the price of one of something; with no amount, remove it
    Price {
        name: String,
        each: Option<f64>,
        /// Whether routines may choose it as a snack
        #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
        snack: Option<bool>,
    },
}

pub async fn run(place: &Place, action: Action) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    match action {
        Action::Instacart { development } => {
            let key = terminal::read_secret("API key")?;
            guard
                .connections()
                .connect_instacart(&owner, &key, development)
                .await?;
            terminal::say(
                "Orders now go to Instacart. The key is first tried with the first order.",
            )
        }
        Action::Webhook { url } => terminal::say(
            guard
                .connections()
                .connect_shop_webhook(&owner, &url)
                .await?,
        ),
        Action::Off => guard
            .connections()
            .disconnect_shop(&owner)
            .await
            .and_then(|()| terminal::say("Orders now go on the shopping list.")),
        Action::Price { name, each, snack } => {
            let command = handles::PRICES.edit(PriceEdit { name, each, snack });
            terminal::conclude(guard.submit_as_owner(&owner, command).await.into(), false)
        }
    }
}
