//! Reading a text file without the pictures that are embedded in it, which are most of any large
//! one.

use std::io::{self, BufReader, Read};

use crate::values::limits;

/// Longer than any text that Steward keeps, so cutting a run there changes nothing that would have
/// been imported.
const LONGEST_RUN: usize = limits::STEP_CHARS + 1;

/// All of `reader`, but for the rest of any run of base64 characters that is too long to be words.
pub fn without_pictures(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut kept = Vec::new();
    let mut run = 0;
    let mut is_escape_held = false;
    for byte in BufReader::new(reader).bytes() {
        let byte = byte?;
        let is_base64 = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
        // JSON may write a slash as `\/`. Any other escape ends the run, and must stay whole.
        match (std::mem::take(&mut is_escape_held), byte) {
            (false, b'\\') => is_escape_held = true,
            (true, b'/') if run >= LONGEST_RUN => {}
            (true, _) => {
                kept.extend([b'\\', byte]);
                run = if byte == b'/' { run + 1 } else { 0 };
            }
            (false, _) if is_base64 && run >= LONGEST_RUN => {}
            (false, _) => {
                kept.push(byte);
                run = if is_base64 { run + 1 } else { 0 };
            }
        }
    }
    kept.extend(is_escape_held.then_some(b'\\'));
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_is_cut_short_and_the_text_around_it_is_whole() {
        let json = format!(
            r#"{{"page":"<img src=\"{}\">","name":"a\\/b \"c\""}}"#,
            r"aB3+\/".repeat(100_000)
        );
        let slim = without_pictures(json.as_bytes()).unwrap();
        assert!(slim.len() < 2 * LONGEST_RUN);
        let read: serde_json::Value = serde_json::from_slice(&slim).unwrap();
        assert!(read["page"].as_str().unwrap().ends_with("\">") && read["name"] == r#"a\/b "c""#);
        let plain = format!("{} \\", "x".repeat(limits::STEP_CHARS));
        assert_eq!(
            without_pictures(plain.as_bytes()).unwrap(),
            plain.as_bytes()
        );
    }
}
