//! The `steward` command.

mod access;
mod addon;
#[cfg_attr(not(feature = "aws"), path = "no_aws.rs")]
mod aws;
mod backups;
mod calls;
mod demo;
mod doctor;
mod family;
mod home_assistant;
mod households;
mod import;
mod oauth;
mod place;
mod plan;
mod restore;
mod secret;
mod serve;
mod setup;
mod shop;
mod skill;
mod terminal;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::{files::export::Part, jobs, tools, values::Result};
use place::Place;

const FIRST_STEPS: &str = "First steps:
  steward demo                               Watch the main job on a throwaway household
  steward init --timezone Europe/Berlin      Create your own
  steward serve                              Serve it, and print a link to the console
  steward token                              Make a token for an MCP client
  steward setup --stack steward              On AWS, after `sam deploy`";

/// One shared brain for a household, for Alexa+ and any other MCP client.
#[derive(Parser)]
#[command(name = "steward", version, after_help = FIRST_STEPS)]
struct Cli {
    #[command(flatten)]
    place: Place,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Create a household, empty or the demo
    Init(households::Init),
    /// After `sam deploy`: create the first household, print a sign-in link, and check the stack
    Setup(setup::Setup),
    /// Serve the console, and MCP over HTTP
    Serve(serve::Serve),
    /// Serve MCP on standard input and output, for a client that starts Steward itself
    Stdio(access::Rights),
    /// Run the main job on a throwaway household through a real MCP client, and narrate it
    Demo,
    /// Print a new bearer token; or list and revoke tokens
    Token(access::Token),
    /// Print a one-time link that signs a browser in to the console
    SignIn(oauth::Address),
    /// Print a one-time link at which an adult sets a password, for the console and for linking assistants
    Password(oauth::Password),
    /// List and revoke the assistants that are linked to the household
    #[command(subcommand)]
    Link(access::Manage),
    /// Add, list and revoke OAuth clients
    #[command(subcommand)]
    Client(oauth::Clients),
    /// Set an adult's PIN for approving by voice, from standard input
    Pin(family::Pin),
    /// Choose where reminders and news of approvals are sent
    #[command(subcommand)]
    Notify(family::Notify),
    /// Print the address of a new calendar feed; list and revoke feeds; or subscribe to another calendar
    Calendar(family::Calendar),
    /// Connect Home Assistant, and choose which of its entities Steward may see
    #[command(subcommand)]
    HomeAssistant(home_assistant::Action),
    /// Choose where orders go, and list prices
    #[command(subcommand)]
    Shop(shop::Action),
    /// Write the Agent Skill into a folder of skills, such as ~/.agents/skills
    Skill { folder: PathBuf },
    /// Rotate the root secret
    #[command(subcommand)]
    Secret(secret::Secret),
    /// Check a running endpoint as Alexa+ would use it
    Doctor(doctor::Doctor),
    /// Write the Alexa+ add-on package for a deployed endpoint, and check it
    AlexaPackage(addon::Package),
    /// Call one tool, as an assistant would, and print its result
    Call(calls::Call),
    /// Print every tool with its arguments, as Markdown
    Tools,
    /// Turn a sentence into one proposal to approve
    Plan(plan::Plan),
    /// List what is waiting for approval
    Pending,
    /// Approve a pending action, as an adult of the household
    Approve(calls::Approve),
    /// Turn a pending action down
    Reject(calls::Reject),
    /// Import recipes, a pantry, a shopping list, a calendar, expenses, a tariff or a backup: previews, asks, then commits
    Import(import::Import),
    /// Print a backup, or the recipes, pantry or list for other programs
    Export {
        #[arg(long, value_enum, default_value = "backup")]
        kind: Part,
    },
    /// Delete a household and everything that is stored of it
    Delete(households::Delete),
    /// Check the record of changes
    #[command(subcommand)]
    Audit(Audit),
    /// Run the scheduled work once
    Tick,
    /// Print the script that makes a shell complete steward's commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
enum Audit {
    /// Check every row of the audit chain; exits with 1 if it is broken
    Verify,
}

async fn run(Cli { mut place, command }: Cli) -> Result<()> {
    let needs_no_store = matches!(
        command,
        Command::Demo | Command::Tools | Command::Skill { .. } | Command::Completions { .. }
    );
    if let Some(name) = place.stack_name().filter(|_| !needs_no_store) {
        place.deployed = Some(aws::find_stack(&mut place, &name).await?);
    }
    place.is_serving = matches!(command, Command::Serve(_) | Command::Stdio(_));
    match command {
        Command::Setup(setup) => setup::run(&place, setup).await,
        Command::Init(init) => households::init(&place, init).await,
        Command::Serve(serve) => serve::http(&place, serve).await,
        Command::Stdio(rights) => serve::stdio(&place, rights).await,
        Command::Demo => demo::run(&place).await,
        Command::Token(token) => access::token(&place, token).await,
        Command::SignIn(address) => oauth::sign_in(&place, address).await,
        Command::Password(password) => oauth::password(&place, password).await,
        Command::Link(action) => access::link(&place, action).await,
        Command::Client(action) => oauth::clients(&place, action).await,
        Command::Pin(pin) => family::pin(&place, pin).await,
        Command::Notify(action) => family::notify(&place, action).await,
        Command::Calendar(calendar) => family::calendar(&place, calendar).await,
        Command::HomeAssistant(action) => home_assistant::run(&place, action).await,
        Command::Shop(action) => shop::run(&place, action).await,
        Command::Skill { folder } => skill::install(&folder),
        Command::Secret(action) => secret::run(&place, action).await,
        Command::Doctor(doctor) => doctor::run(&place, doctor).await,
        Command::AlexaPackage(package) => addon::run(&place, package),
        Command::Call(call) => calls::call(&place, call).await,
        Command::Tools => terminal::say(tools::reference::markdown().trim_end()),
        Command::Plan(plan) => plan::run(&place, plan).await,
        Command::Pending => calls::pending(&place).await,
        Command::Approve(approve) => calls::approve(&place, approve).await,
        Command::Reject(reject) => calls::reject(&place, reject).await,
        Command::Import(import) => import::run(&place, import).await,
        Command::Export { kind } => {
            let (guard, owner) = place.owner().await?;
            terminal::say(kind.text(&guard, &owner).await?)
        }
        Command::Delete(delete) => households::delete(&place, delete).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "steward", &mut script);
            terminal::say(String::from_utf8_lossy(&script).trim_end())
        }
        Command::Audit(Audit::Verify) => calls::verify(&place).await,
        Command::Tick => terminal::print_json(&jobs::tick(&place.guard().await?).await?),
    }
}

/// Runs the `steward` command on the process's arguments.
#[tokio::main]
pub async fn run_cli() -> ExitCode {
    let Err(error) = run(Cli::parse()).await else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{error}");
    if let Some(cause) = error.cause {
        eprintln!("Cause: {cause}");
    }
    ExitCode::FAILURE
}
