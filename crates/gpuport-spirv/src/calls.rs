//! The call graph of an OpenCL module.

use foldhash::HashMap;

/// Which functions each function calls.
#[derive(Default)]
pub(crate) struct Calls {
    /// The callees of one function after another.
    callees: Vec<u32>,
    /// Each function, with where its callees start.
    starts: Vec<(u32, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    /// Its callees are being followed.
    Open,
    Done,
}

/// The functions that some entry point calls, directly or not.
#[derive(Default)]
pub(crate) struct Reached {
    functions: HashMap<u32, Visit>,
    pub(crate) is_recursive: bool,
}

impl Reached {
    pub(crate) fn contains(&self, function: u32) -> bool {
        self.functions.contains_key(&function)
    }
}

enum Step {
    Enter(u32),
    Leave(u32),
}

impl Calls {
    pub(crate) fn begin_function(&mut self, function: u32) {
        self.starts.push((function, self.callees.len()));
    }

    pub(crate) fn add(&mut self, callee: u32) {
        self.callees.push(callee);
    }

    fn by_caller(&self) -> HashMap<u32, &[u32]> {
        let mut by_caller = HashMap::default();
        let mut end = self.callees.len();
        for &(function, start) in self.starts.iter().rev() {
            by_caller.insert(function, &self.callees[start..end]);
            end = start;
        }
        by_caller
    }

    /// A depth-first search, on a stack of its own since calls can nest to any depth.
    pub(crate) fn follow_from(&self, entry_points: &[u32]) -> Reached {
        let mut reached = Reached::default();
        if self.callees.is_empty() || entry_points.is_empty() {
            return reached;
        }

        let by_caller = self.by_caller();
        let mut steps = Vec::from_iter(entry_points.iter().copied().map(Step::Enter));
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(function) => {
                    reached.functions.insert(function, Visit::Done);
                }
                Step::Enter(function) => match reached.functions.get(&function) {
                    Some(&visit) => reached.is_recursive |= visit == Visit::Open,
                    None => {
                        reached.functions.insert(function, Visit::Open);
                        steps.push(Step::Leave(function));
                        let callees = by_caller.get(&function).copied().unwrap_or_default();
                        steps.extend(callees.iter().copied().map(Step::Enter));
                    }
                },
            }
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Function `n` calls the functions in item `n`, and function 0 is the entry point.
    fn reached(callees: &[&[u32]]) -> Reached {
        let mut calls = Calls::default();
        for (function, callees) in (0..).zip(callees) {
            calls.begin_function(function);
            for &callee in *callees {
                calls.add(callee);
            }
        }
        calls.follow_from(&[0])
    }

    #[test]
    fn two_ways_to_one_function_are_no_recursion() {
        let diamond = reached(&[&[1, 2], &[2], &[]]);

        assert!(diamond.contains(2));
        assert!(!diamond.is_recursive);
    }

    #[test]
    fn a_cycle_counts_only_if_an_entry_point_reaches_it() {
        assert!(reached(&[&[1], &[2], &[1]]).is_recursive);
        assert!(!reached(&[&[], &[2], &[1]]).is_recursive);
    }
}
