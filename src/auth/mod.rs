//! Who is calling: bearer tokens, OAuth clients and links, and adults' sign-in.

pub mod bearer;
