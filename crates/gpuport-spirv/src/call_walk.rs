//! Follows the calls from each entry point of a shader, to find all that it uses.

use crate::body::Bodies;
use crate::uses::Uses;

/// All that a function and its callees use, apart from variables.
pub(crate) struct Reached {
    pub(crate) uses: Uses,
    /// How much work it was to find out.
    pub(crate) steps: usize,
}

/// Its tables serve one entry point after another.
pub(crate) struct CallWalk<'a> {
    bodies: &'a Bodies,
    /// The number of the entry point at hand, from 1.
    current: u32,
    /// For each function, and then for each variable, the last entry point that reached it.
    function_marks: Vec<u32>,
    variable_marks: Vec<u32>,
    /// The positions of the variables that the entry point at hand uses.
    variables: Vec<u32>,
}

impl<'a> CallWalk<'a> {
    pub(crate) fn new(bodies: &'a Bodies, variable_count: usize) -> Self {
        Self {
            bodies,
            current: 0,
            function_marks: vec![0; bodies.functions.values().len()],
            variable_marks: vec![0; variable_count],
            variables: Vec::with_capacity(variable_count),
        }
    }

    /// Starts on the next entry point.
    pub(crate) fn follow_calls(&mut self, start: u32) -> Reached {
        let bodies = self.bodies;
        self.current += 1;
        self.variables.clear();
        let mut uses = Uses::default();
        let mut steps = 0;
        let mut pending = vec![start];

        while let Some(function) = pending.pop() {
            let Some(position) = bodies.functions.position(function) else {
                continue;
            };
            if !mark(&mut self.function_marks[position], self.current) {
                continue;
            }

            let body = &bodies.functions.values()[position];
            pending.extend(&bodies.callees[body.callees.clone()]);
            for &variable in &bodies.variables[body.variables.clone()] {
                self.add_variable(variable);
            }
            steps += 1 + body.callees.len() + body.variables.len();
            if let Some(of_body) = &body.uses {
                uses.add_all(of_body);
                steps += of_body.len();
            }
        }
        Reached { uses, steps }
    }

    pub(crate) fn add_variable(&mut self, position: u32) {
        if mark(&mut self.variable_marks[position as usize], self.current) {
            self.variables.push(position);
        }
    }

    pub(crate) fn variables(&self) -> &[u32] {
        &self.variables
    }

    /// Whether the entry point at hand uses the variable at this position.
    pub(crate) fn uses(&self, variable: usize) -> bool {
        self.variable_marks[variable] == self.current
    }
}

/// Says whether the mark is new.
fn mark(last: &mut u32, current: u32) -> bool {
    std::mem::replace(last, current) != current
}
