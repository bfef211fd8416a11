//! Checks that a release keeps its promise: the targets, drivers and profiles that it is built for.
//!
//! ```
//! use gpuport::gate::{Gate, Rule};
//!
//! let ptx = b".version 8.0 .target sm_80 .address_size 64 .entry k() { ret; }";
//! let statement = gpuport::Reader::new().read_bytes("k.ptx", ptx);
//! let mut gate = Gate::default();
//! gate.arch = "90-real".parse()?;
//! let findings = gate.run(&statement);
//! assert_eq!(findings[0].rule, Rule::MissingTarget);
//! assert_eq!(findings[0].modules[0].example_kernel(), Some("k"));
//! # Ok::<(), gpuport::Error>(())
//! ```

mod after_loading;
mod checks;
mod contents;
mod finding;
mod glob;
mod ignore;
mod loads;
mod path_promise;
mod promise;
mod rule;
mod scope;
mod specialised;
mod wanted;

pub use checks::Gate;
pub use finding::Finding;
pub use ignore::Ignore;
pub use path_promise::PathPromise;
pub use promise::Promise;
pub use rule::Rule;

use finding::Findings;
use gpuport_core::{Statement, Verdict};
use scope::Scope;

impl Gate {
    /// Every finding, ignored ones too. The release passes if all are ignored.
    pub fn run<'a>(&self, statement: &'a Statement) -> Vec<Finding<'a>> {
        self.run_observed(statement, |_| {})
    }

    /// As [`run`](Self::run), and shows `observe` each verdict that the findings rest on.
    #[doc(hidden)]
    pub fn run_observed<'a>(
        &self,
        statement: &'a Statement,
        mut observe: impl FnMut(&Verdict<'a>),
    ) -> Vec<Finding<'a>> {
        let mut gathered = Findings::new(statement);
        contents::check_input(self, statement, &mut gathered);
        let scopes = Scope::all(self, statement);
        for scope in &scopes {
            contents::check_scope(self, scope, statement, &mut gathered);
        }
        loads::check(self, &scopes, statement, &mut observe, &mut gathered);

        let mut findings = gathered.into_sorted();
        for finding in &mut findings {
            finding.ignored = self.ignore.iter().any(|ignore| ignore.covers(finding));
        }
        findings
    }
}
