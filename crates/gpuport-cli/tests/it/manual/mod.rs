//! The examples and links of every Markdown page. CONTRIBUTING.md says how examples are marked.

mod example;
mod examples;
mod links;
mod page;
// The examples are written for `sh`, which Windows lacks.
#[cfg(unix)]
mod shell;
#[cfg(unix)]
mod shell_examples;
