//! Which commands of a line can have passed, failed or been skipped, given how the line ended.
//!
//! The flow is walked forwards from its start and backwards from its end. What lies on a path
//! between is possible.

use crate::read::shell::Op;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PossibleOutcomes {
    pub pass: bool,
    pub fail: bool,
    pub skip: bool,
}

impl PossibleOutcomes {
    pub const ANY: Self = Self {
        pass: true,
        fail: true,
        skip: true,
    };
    pub const NONE: Self = Self {
        pass: false,
        fail: false,
        skip: false,
    };

    /// Whether the step passed, if it cannot both have passed and have failed.
    pub fn success(self) -> Option<bool> {
        (self.pass != self.fail).then_some(self.pass)
    }

    /// Whether the step passed, if it surely ran and has only one possible outcome.
    pub fn sure_success(self) -> Option<bool> {
        if self.skip { None } else { self.success() }
    }

    pub fn may_have_run(self) -> bool {
        self.pass || self.fail
    }
}

/// A flag for each state of the last exit status: failure at 0, and success at 1.
type BySuccess = [bool; 2];

/// Narrows what is `allowed` for each step. `known` gives the success at places in the flow, of
/// which the last is its end. `None` if the facts contradict each other.
pub fn solve(
    flow: &[Op],
    allowed: &[PossibleOutcomes],
    known: &[(usize, bool)],
) -> Option<Vec<PossibleOutcomes>> {
    let graph = FlowGraph::new(flow, allowed);
    let leads_to_end = graph.walk_backwards(known);
    // A shell starts with a status of success.
    if !leads_to_end[0][1] {
        return None;
    }
    Some(graph.walk_forwards(&leads_to_end))
}

/// The moves between states, where a state is a place in the flow with the last exit status.
struct FlowGraph<'a> {
    flow: &'a [Op],
    allowed: &'a [PossibleOutcomes],
    /// How many steps that must have run stand before each place.
    required: Vec<usize>,
}

impl<'a> FlowGraph<'a> {
    fn new(flow: &'a [Op], allowed: &'a [PossibleOutcomes]) -> Self {
        let mut required = vec![0];
        let mut count = 0;
        for op in flow {
            count += usize::from(matches!(op, Op::Step(step) if !allowed[*step].skip));
            required.push(count);
        }
        Self {
            flow,
            allowed,
            required,
        }
    }

    /// The states that can follow the state at the place `at`.
    fn moves(&self, at: usize, success: bool) -> impl Iterator<Item = (usize, bool)> + use<> {
        let next = match self.flow[at] {
            Op::Step(step) => [
                self.allowed[step].pass.then_some((at + 1, true)),
                self.allowed[step].fail.then_some((at + 1, false)),
            ],
            Op::Jump { when, to } if when.is_none_or(|when| when == success) => {
                let skips_no_required_step = self.required[to] == self.required[at];
                [skips_no_required_step.then_some((to, success)), None]
            }
            Op::Jump { .. } => [Some((at + 1, success)), None],
            Op::Set(Some(success)) => [Some((at + 1, success)), None],
            Op::Set(None) => [Some((at + 1, true)), Some((at + 1, false))],
            Op::Negate => [Some((at + 1, !success)), None],
        };
        next.into_iter().flatten()
    }

    /// For each state, whether a path leads from it to the end without contradicting `known`.
    fn walk_backwards(&self, known: &[(usize, bool)]) -> Vec<BySuccess> {
        let mut leads_to_end = vec![[true; 2]; self.flow.len() + 1];
        for (place, success) in known {
            if let Some(states) = leads_to_end.get_mut(*place) {
                states[usize::from(!success)] = false;
            }
        }
        for at in (0..self.flow.len()).rev() {
            for success in [false, true] {
                let leads_on = self
                    .moves(at, success)
                    .any(|(to, success)| leads_to_end[to][usize::from(success)]);
                leads_to_end[at][usize::from(success)] &= leads_on;
            }
        }
        leads_to_end
    }

    /// What becomes of each step on the paths that lead from the start to the end.
    fn walk_forwards(&self, leads_to_end: &[BySuccess]) -> Vec<PossibleOutcomes> {
        let mut reached = vec![[false; 2]; self.flow.len() + 1];
        reached[0][1] = true;
        let mut possible = vec![PossibleOutcomes::NONE; self.allowed.len()];
        let mut jumped_to = 0;
        for (at, op) in self.flow.iter().enumerate() {
            let skip = jumped_to > at;
            let states = reached[at];
            let mut after: BySuccess = [false; 2];
            for success in [false, true] {
                if !states[usize::from(success)] {
                    continue;
                }
                for (to, success) in self.moves(at, success) {
                    let state = usize::from(success);
                    if leads_to_end[to][state] {
                        reached[to][state] = true;
                        after[state] = true;
                        jumped_to = jumped_to.max(to);
                    }
                }
            }
            if let Op::Step(step) = op {
                possible[*step] = PossibleOutcomes {
                    pass: after[1],
                    fail: after[0],
                    skip,
                };
            }
        }
        possible
    }
}
