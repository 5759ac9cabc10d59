//! Printing and asking.

use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};
use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use crate::{
    guard::Report,
    net,
    tools::Reply,
    values::{Error, Result},
};

/// Changes printed in a preview before "and N more"; `--json` has them all.
const CHANGES_SHOWN: usize = 60;

pub fn say(text: impl std::fmt::Display) -> Result<()> {
    written(writeln!(io::stdout().lock(), "{text}"))
}

fn written(result: io::Result<()>) -> Result<()> {
    match result {
        // Whoever was reading, `head` for one, has had enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::unavailable(
            format!("The output could not be written ({error})."),
        )),
        _ => Ok(()),
    }
}

/// A line from standard input, for what must not stand among a command's arguments. Only a terminal
/// is shown the prompt.
pub fn read_secret(prompt: &str) -> Result<String> {
    if io::stdin().is_terminal() {
        eprint!("{prompt}: ");
    }
    let mut line = String::new();
    io::stdin().read_line(&mut line).map_err(Error::internal)?;
    Ok(line)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    // Written as it is made, since the text of a large preview is megabytes long.
    let mut output = io::BufWriter::new(io::stdout().lock());
    written(serde_json::to_writer_pretty(&mut output, value).map_err(io::Error::from))?;
    written(writeln!(output).and_then(|()| output.flush()))
}

pub fn show_plan(report: &Report) -> Result<()> {
    let changes = report.change_lines();
    changes
        .iter()
        .take(CHANGES_SHOWN)
        .try_for_each(|change| say(format_args!("  {change}")))?;
    if changes.len() > CHANGES_SHOWN {
        say(format_args!(
            "  …and {} more",
            changes.len() - CHANGES_SHOWN
        ))?;
    }
    report
        .warnings
        .iter()
        .try_for_each(|warning| say(format_args!("  Note: {warning}")))
}

/// Prints a reply for a program or for a person, and fails if it is a failure.
pub fn conclude(reply: Reply, as_json: bool) -> Result<()> {
    if as_json {
        print_json(&reply.fields)?;
    } else if reply.error.is_none() {
        say(reply.spoken())?;
    }
    reply.into_result().map(drop)
}

/// `None` when nobody is there to answer.
pub fn ask(question: &str) -> Option<bool> {
    io::stdin().is_terminal().then(|| {
        eprint!("{question} [y/N] ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).is_ok()
            && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    })
}

/// Whether another device could open it.
pub fn is_for_phones(link: &str) -> bool {
    link.parse().is_ok_and(|url| !net::is_loopback(&url))
}

pub fn qr_code(link: &str) -> Result<String> {
    let code = QrCode::with_error_correction_level(link, EcLevel::L).map_err(Error::internal)?;
    let drawn = code.render::<Dense1x2>().build();
    if !io::stdout().is_terminal() {
        return Ok(drawn);
    }
    // A camera needs dark on light, whatever the terminal's own colours are.
    let lines: Vec<String> = drawn
        .lines()
        .map(|line| format!("\x1b[30;107m{line}\x1b[0m"))
        .collect();
    Ok(lines.join("\n"))
}
