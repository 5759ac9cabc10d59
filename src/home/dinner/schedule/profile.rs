//! What is free of each resource over time.

use super::{Claim, Minutes};
use crate::home::household::kitchen::RESOURCES;

const LANE_BITS: usize = 16;
const LANES: usize = 8;
/// The top bit of each lane. A subtraction clears it exactly where there was too little.
const GUARDS: u128 = u128::MAX / 0xFFFF * 0x8000;

/// An amount of each resource, packed so that all are compared at once. That comparison is most of
/// a search's time.
#[derive(Clone, Copy, Default)]
pub struct Load([u128; 2]);

impl Load {
    /// At most [`RESOURCES`] amounts, each under 2¹⁵.
    pub fn of(amounts: impl IntoIterator<Item = u16>) -> Self {
        let mut load = Self::default();
        for (resource, amount) in amounts.into_iter().take(RESOURCES).enumerate() {
            load.0[resource / LANES] |=
                u128::from(amount & 0x7FFF) << (resource % LANES * LANE_BITS);
        }
        load
    }

    pub(super) fn get(&self, resource: usize) -> i64 {
        i64::from((self.0[resource / LANES] >> (resource % LANES * LANE_BITS)) as u16)
    }
}

/// Lasts until the next one starts; the last one for ever.
#[derive(Clone, Copy)]
struct Stretch {
    start: Minutes,
    /// With the guard bits set.
    free: [u128; 2],
    marks: u128,
}

impl Stretch {
    fn admits(&self, Claim { load, clashes, .. }: &Claim) -> bool {
        self.free[0].wrapping_sub(load.0[0]) & self.free[1].wrapping_sub(load.0[1]) & GUARDS
            == GUARDS
            && self.marks & clashes == 0
    }
}

/// Kept as stretches rather than minutes, so an overnight marinade costs no more than a stir.
pub struct Profile(Vec<Stretch>);

impl Profile {
    pub fn new(capacity: Load, tasks: usize) -> Self {
        // Each task is then placed in it, by a walk through those before it.
        crate::values::work::spend(1 + tasks * (tasks + 30) / 400);
        let mut stretches = Vec::with_capacity(2 * tasks + 1);
        stretches.push(Stretch {
            start: Minutes::MIN,
            free: capacity.0.map(|half| half | GUARDS),
            marks: 0,
        });
        Self(stretches)
    }

    fn at(&self, time: Minutes) -> usize {
        self.0
            .iter()
            .rposition(|stretch| stretch.start <= time)
            .unwrap_or(0)
    }

    /// Returns the stretch that then starts at `time`, which lies in the stretch `within`.
    fn split(&mut self, within: usize, time: Minutes) -> usize {
        if self.0[within].start == time {
            return within;
        }
        self.0.insert(
            within + 1,
            Stretch {
                start: time,
                ..self.0[within]
            },
        );
        within + 1
    }

    pub fn hold(&mut self, claim: &Claim, start: Minutes, minutes: Minutes) {
        self.take(claim, self.at(start), start, minutes);
    }

    fn take(&mut self, claim: &Claim, within: usize, start: Minutes, minutes: Minutes) {
        let first = self.split(within, start);
        let end = start + minutes;
        let last = self.split(self.at(end), end);
        for Stretch { free, marks, .. } in &mut self.0[first..last] {
            *free = [
                free[0].wrapping_sub(claim.load.0[0]),
                free[1].wrapping_sub(claim.load.0[1]),
            ];
            *marks |= claim.mark;
        }
    }

    /// Takes the first room for `claim` from `earliest` on, and returns when that starts.
    pub fn place(&mut self, claim: &Claim, earliest: Minutes, minutes: Minutes) -> Minutes {
        if minutes == 0 {
            return earliest;
        }
        let first = self.at(earliest);
        let mut start = earliest;
        let mut within = first;
        for index in first..self.0.len() - 1 {
            if self.0[index].start >= start + minutes {
                break;
            } else if !self.0[index].admits(claim) {
                (start, within) = (self.0[index + 1].start, index + 1);
            }
        }
        self.take(claim, within, start, minutes);
        start
    }
}
