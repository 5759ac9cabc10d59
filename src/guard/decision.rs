//! What a plan, a token and a yes come to. This is the whole of the gate, and it is pure.

use super::WhyShown;
use crate::plan::Gate;

/// What is known when the gate is decided.
#[derive(Clone, Copy, Debug)]
pub struct Situation {
    pub request: Request,
    pub gate: Gate,
    pub is_empty: bool,
    pub is_dry_run: bool,
    pub shown: Shown,
    /// The strictest gate that the way this request arrived satisfies.
    pub assent: Gate,
    /// The yes was a spoken PIN, the plan may open a door, and the household does not allow that.
    pub is_pin_refused: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Request {
    Call {
        /// The caller can approve anything itself, so a gated plan is shown to it and not left
        /// waiting.
        shows_first: bool,
        /// The caller gave a request id, and so may come back for this very result.
        may_repeat: bool,
    },
    /// Of a pending action.
    Confirmation,
}

/// How the plan compares with what the caller was shown, by a preview token or a pending action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    Nothing,
    ThisPlan,
    AnotherPlan,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    /// Show the plan, with a token for it.
    Show(WhyShown),
    /// Answer that it is already so, and store nothing.
    NothingToDo,
    /// Store a pending action.
    Propose,
    /// The yes does not meet the gate, and the action stays pending.
    NeedsPerson,
    RefusePin,
    Execute,
}

pub fn decide(situation: Situation) -> Decision {
    let Situation {
        request,
        gate,
        is_empty,
        is_dry_run,
        shown,
        assent,
        is_pin_refused,
    } = situation;
    if is_dry_run {
        return Decision::Show(WhyShown::DryRun {
            has_changed: shown == Shown::AnotherPlan,
        });
    }
    match (request, shown) {
        (Request::Confirmation, _) if gate > assent => Decision::NeedsPerson,
        (_, _) if is_pin_refused => Decision::RefusePin,
        (_, Shown::AnotherPlan) => Decision::Show(WhyShown::Changed),
        // Bringing a token is itself enough for the `preview` gate.
        (_, Shown::ThisPlan) if gate <= assent.max(Gate::Preview) => Decision::Execute,
        (_, Shown::ThisPlan) => Decision::Propose,
        // A yes counts only for a plan that was shown, so from here on the assent plays no part.
        (Request::Confirmation, Shown::Nothing) => Decision::Show(WhyShown::Required),
        (
            Request::Call {
                shows_first,
                may_repeat,
            },
            Shown::Nothing,
        ) => match gate {
            Gate::Run if is_empty && !may_repeat => Decision::NothingToDo,
            Gate::Run => Decision::Execute,
            Gate::Preview => Decision::Show(WhyShown::Required),
            _ if shows_first => Decision::Show(WhyShown::Required),
            _ => Decision::Propose,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::{Decision::*, Gate::*, Shown::*, *};

    const GATES: [Gate; 5] = [Run, Preview, Confirm, Person, Console];
    const CALL: Request = Request::Call {
        shows_first: false,
        may_repeat: false,
    };
    const KEYED: Request = Request::Call {
        shows_first: false,
        may_repeat: true,
    };
    const FORM: Request = Request::Call {
        shows_first: true,
        may_repeat: true,
    };
    const YES: Request = Request::Confirmation;
    const REQUIRED: Decision = Show(WhyShown::Required);
    const CHANGED: Decision = Show(WhyShown::Changed);

    fn situation(request: Request, shown: Shown, assent: Gate, gate: Gate) -> Situation {
        Situation {
            request,
            gate,
            is_empty: false,
            is_dry_run: false,
            shown,
            assent,
            is_pin_refused: false,
        }
    }

    #[test]
    fn each_request_meets_each_gate_as_the_table_says() {
        #[rustfmt::skip]
        let table = [
            //                            run      preview   confirm   person       console
            (CALL, Nothing,     Run,     [Execute, REQUIRED, Propose,  Propose,     Propose]),
            (CALL, Nothing,     Console, [Execute, REQUIRED, Propose,  Propose,     Propose]),
            (CALL, ThisPlan,    Run,     [Execute, Execute,  Propose,  Propose,     Propose]),
            (CALL, AnotherPlan, Run,     [CHANGED, CHANGED,  CHANGED,  CHANGED,     CHANGED]),
            (FORM, Nothing,     Console, [Execute, REQUIRED, REQUIRED, REQUIRED,    REQUIRED]),
            (FORM, ThisPlan,    Console, [Execute, Execute,  Execute,  Execute,     Execute]),
            (FORM, AnotherPlan, Console, [CHANGED, CHANGED,  CHANGED,  CHANGED,     CHANGED]),
            (YES,  ThisPlan,    Confirm, [Execute, Execute,  Execute,  NeedsPerson, NeedsPerson]),
            (YES,  ThisPlan,    Person,  [Execute, Execute,  Execute,  Execute,     NeedsPerson]),
            (YES,  ThisPlan,    Console, [Execute, Execute,  Execute,  Execute,     Execute]),
            (YES,  AnotherPlan, Confirm, [CHANGED, CHANGED,  CHANGED,  NeedsPerson, NeedsPerson]),
            (YES,  AnotherPlan, Console, [CHANGED, CHANGED,  CHANGED,  CHANGED,     CHANGED]),
        ];
        for (request, shown, assent, wanted) in table {
            let decided = GATES.map(|gate| decide(situation(request, shown, assent, gate)));
            assert_eq!(decided, wanted, "{request:?} {shown:?} {assent:?}");
        }
    }

    #[test]
    fn an_empty_plan_is_stored_only_for_a_caller_who_may_come_back_for_it() {
        let empty = |request| {
            decide(Situation {
                is_empty: true,
                ..situation(request, Nothing, Run, Run)
            })
        };
        assert_eq!([empty(CALL), empty(KEYED)], [NothingToDo, Execute]);
    }

    #[test]
    fn nothing_runs_on_a_dry_run_or_by_a_refused_pin() {
        for request in [CALL, KEYED, FORM, YES] {
            for shown in [Nothing, ThisPlan, AnotherPlan] {
                for gate in GATES {
                    let usual = situation(request, shown, Console, gate);
                    let has_changed = shown == AnotherPlan;
                    assert_eq!(
                        decide(Situation {
                            is_dry_run: true,
                            ..usual
                        }),
                        Show(WhyShown::DryRun { has_changed })
                    );
                    assert_eq!(
                        decide(Situation {
                            is_pin_refused: true,
                            ..usual
                        }),
                        RefusePin
                    );
                }
            }
        }
    }
}
