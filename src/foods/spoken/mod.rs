//! Foods as a person says them. Nothing here is stored, or goes into a plan's changes.

mod amounts;
mod dishes;
mod sorts;

pub use amounts::{in_packs, roughly, roughly_of};
pub use dishes::{dish_name, dish_names};
pub use sorts::gist;
