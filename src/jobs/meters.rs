//! Reading a shift's meters again, once they have had time to catch up.

use futures_util::future::join_all;

use super::lease::{Leased, Next, Ran};
use crate::{
    guard::{
        connections::Ports,
        outbox::Work,
        shifts::{LastShift, METER_WAIT_SECONDS},
    },
    home::world::{
        effect::Verdict,
        shift_result::{ShiftedLoad, has_fallen},
    },
    outside::devices,
    store::{Condition, records::LAST_SHIFT},
    values::Result,
};

/// A meter that shows no fall by then is believed.
const PATIENCE_SECONDS: i64 = 300;
/// Any later, and the draw says more about the rest of the day than about the shift.
const TOO_LATE_SECONDS: i64 = 900;

/// Returns whether its meter has had its say.
async fn read_again(ports: &Ports, load: &mut ShiftedLoad, is_last_try: bool) -> bool {
    if !load.is_worth_reading_again() {
        return true;
    }
    let Some(port) = ports.of(&load.entity) else {
        return is_last_try;
    };
    // Once the load is back on, its meter no longer measures the shift.
    let device = devices::inspect(port, &load.entity, &load.wanted).await;
    if device.verdict != Verdict::Delivered {
        return is_last_try;
    }
    let after_kw = devices::draw_kw(port, Some(&load.meter)).await;
    let Some((before_kw, after_kw)) = load.before_kw.zip(after_kw) else {
        return is_last_try;
    };
    if is_last_try || has_fallen(before_kw, after_kw) {
        load.after_kw = Some(after_kw);
        return true;
    }
    false
}

pub async fn measure(leased: &Leased<'_>, mut shift: LastShift) -> Result<Ran> {
    let guard = leased.guard;
    let records = &leased.loaded.records;
    let age_seconds = records.now - shift.at;
    let mut later = shift.result.clone();
    later.is_final = true;
    if age_seconds <= TOO_LATE_SECONDS {
        let ports = guard.connections().ports(&leased.loaded).await;
        let is_last_try = age_seconds >= PATIENCE_SECONDS;
        let loads = later.loads.iter_mut();
        let settled = join_all(loads.map(|load| read_again(&ports, load, is_last_try))).await;
        later.is_final = !settled.contains(&false);
    }
    if later != shift.result {
        guard
            .correct_shift(leased.household, &shift, &later)
            .await?;
    }
    shift.result = later;

    // This lands only if no newer shift has replaced the job.
    let mut ran = Ran::default();
    let item = records.item(&LAST_SHIFT, "");
    records.put(&mut ran.batch, item, &shift, Condition::Always)?;
    if !shift.result.is_final {
        ran.next = Next::Continue(Work::MeasureShift(shift), records.now + METER_WAIT_SECONDS);
    }
    Ok(ran)
}
