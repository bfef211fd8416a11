//! Shows the statements of a module to passes over it, so that its text is parsed only once.
//!
//! For a large module, the slower pass can have a thread of its own, to which the parser hands the
//! statements in batches.

use crate::ast::{Spanned, Statement};
use crate::grammar::plain::PlainInstruction;
use crate::grammar::plain_names::PlainRegisters;
use crate::spellings::{Spelling, Spellings};
use crate::stream::Statements;
use gpuport_core::Error;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

/// A batch ends at so many plain instructions, or so many other statements. It is large enough
/// that handing it over costs little, and small enough to stay in the processor's cache.
const PLAIN_PER_BATCH: usize = 4096;
const OTHERS_PER_BATCH: usize = 1024;
/// It also ends after so much text, which bounds the memory of its statements.
const TEXT_BYTES_PER_BATCH: usize = 256 << 10;
const BATCHES: usize = 4;

/// Something that is shown every statement, in order.
pub(crate) trait Pass<'a> {
    /// Most of a module comes this way, and is never built into a tree.
    fn plain_instruction(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>);
    /// These are not built either. They stand inside `depth` blocks.
    fn plain_registers(&mut self, registers: PlainRegisters<'a>, depth: usize);
    /// `depth` is the number of blocks that are open after the statement.
    fn statement(&mut self, statement: &Spanned<Statement<'a>>, depth: usize);
    fn error(&mut self, error: &Error);
}

impl<'a, A: Pass<'a>, B: Pass<'a>> Pass<'a> for (A, B) {
    #[inline(always)]
    fn plain_instruction(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>) {
        self.0.plain_instruction(plain, spelling);
        self.1.plain_instruction(plain, spelling);
    }

    #[inline]
    fn plain_registers(&mut self, registers: PlainRegisters<'a>, depth: usize) {
        self.0.plain_registers(registers, depth);
        self.1.plain_registers(registers, depth);
    }

    #[inline]
    fn statement(&mut self, statement: &Spanned<Statement<'a>>, depth: usize) {
        self.0.statement(statement, depth);
        self.1.statement(statement, depth);
    }

    fn error(&mut self, error: &Error) {
        self.0.error(error);
        self.1.error(error);
    }
}

pub(crate) fn on_this_thread<'a>(mut statements: Statements<'a>, pass: &mut impl Pass<'a>) {
    let mut spellings = Spellings::new(statements.text());
    let mut plain = PlainInstruction::default();
    loop {
        while statements.next_plain(&mut plain).is_some() {
            pass.plain_instruction(&plain, spellings.of(&plain));
        }
        let Some(item) = Item::next_of(&mut statements) else {
            return;
        };
        item.show(pass, statements.depth());
        if let Item::Statement(statement) = item {
            statements.recycle(statement);
        }
    }
}

/// Anything but a plain instruction.
enum Item<'a> {
    Registers(PlainRegisters<'a>),
    Statement(Spanned<Statement<'a>>),
    Error(Error),
}

impl<'a> Item<'a> {
    #[inline(always)]
    fn next_of(statements: &mut Statements<'a>) -> Option<Self> {
        if let Some(registers) = statements.next_registers() {
            return Some(Self::Registers(registers));
        }
        Some(
            statements
                .next_by_grammar()?
                .map_or_else(Self::Error, Self::Statement),
        )
    }

    #[inline(always)]
    fn show(&self, pass: &mut impl Pass<'a>, depth: usize) {
        match self {
            Self::Registers(registers) => pass.plain_registers(*registers, depth),
            Self::Statement(statement) => pass.statement(statement, depth),
            Self::Error(error) => pass.error(error),
        }
    }
}

/// Parses on this thread, whose stack the caller has sized, and runs the first pass there too.
/// The second runs on another thread, unless none can be started.
pub(crate) fn on_two_threads<'a>(
    mut statements: Statements<'a>,
    passes: &mut (impl Pass<'a>, impl Pass<'a> + Send),
) {
    let has_run = thread::scope(|scope| {
        let (send_full, full) = sync_channel::<Batch<'a>>(BATCHES);
        let (send_spent, spent) = sync_channel(BATCHES);
        let (near, far) = &mut *passes;
        let helper = thread::Builder::new().spawn_scoped(scope, move || {
            for batch in full {
                batch.show(far);
                // The parser stops listening at the end of the text.
                let _ = send_spent.send(batch);
            }
        });
        if helper.is_ok() {
            parse_into_batches(&mut statements, near, &send_full, &spent);
        }
        helper.is_ok()
    });
    if !has_run {
        on_this_thread(statements, passes);
    }
}

/// Batches come back to be filled again, so memory is freed by the thread that took it.
fn parse_into_batches<'a>(
    statements: &mut Statements<'a>,
    pass: &mut impl Pass<'a>,
    full: &SyncSender<Batch<'a>>,
    spent: &Receiver<Batch<'a>>,
) {
    let mut spellings = Spellings::new(statements.text());
    let fresh = std::iter::repeat_with(Batch::new).take(BATCHES);
    for mut batch in fresh.chain(spent) {
        let has_more = batch.fill(statements, &mut spellings, pass);
        if full.send(batch).is_err() || !has_more {
            return;
        }
    }
}

/// A run of statements.
struct Batch<'a> {
    /// Only the first `plain_count` are in use.
    plain: Vec<Plain>,
    plain_count: usize,
    others: Vec<Other<'a>>,
}

/// Its start is that of a line of the processor's cache, so that few lines change cores.
#[derive(Default)]
#[repr(C, align(64))]
struct Plain {
    spelling: Option<Spelling>,
    instruction: PlainInstruction,
}

/// An item, and its place in a batch.
struct Other<'a> {
    /// How many of the batch's plain instructions come before it.
    after: usize,
    item: Item<'a>,
    depth: usize,
}

impl<'a> Batch<'a> {
    fn new() -> Self {
        let plain = std::iter::repeat_with(Plain::default);
        Self {
            plain: plain.take(PLAIN_PER_BATCH).collect(),
            plain_count: 0,
            others: Vec::new(),
        }
    }

    /// Replaces what it holds with the next statements, and shows them to `pass` as they come. It
    /// is false once the text has ended.
    fn fill(
        &mut self,
        statements: &mut Statements<'a>,
        spellings: &mut Spellings<'a>,
        pass: &mut impl Pass<'a>,
    ) -> bool {
        self.plain_count = 0;
        self.others.clear();
        let end = statements.offset().saturating_add(TEXT_BYTES_PER_BATCH);

        while let Some(plain) = self.plain.get_mut(self.plain_count) {
            if statements.next_plain(&mut plain.instruction).is_some() {
                plain.spelling = spellings.of(&plain.instruction);
                pass.plain_instruction(&plain.instruction, plain.spelling);
                self.plain_count += 1;
                continue;
            }
            let Some(item) = Item::next_of(statements) else {
                return false;
            };
            let depth = statements.depth();
            item.show(pass, depth);
            self.others.push(Other {
                after: self.plain_count,
                item,
                depth,
            });
            if self.others.len() == OTHERS_PER_BATCH || statements.offset() >= end {
                break;
            }
        }
        true
    }

    fn show(&self, pass: &mut impl Pass<'a>) {
        let mut others = self.others.iter();
        let mut shown = 0;
        loop {
            let other = others.next();
            let until = other.map_or(self.plain_count, |other| other.after);
            for plain in &self.plain[shown..until] {
                pass.plain_instruction(&plain.instruction, plain.spelling);
            }
            shown = until;

            let Some(other) = other else { return };
            other.item.show(pass, other.depth);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    /// Where each statement starts, and each error.
    #[derive(Debug, Default, PartialEq)]
    struct Offsets(Vec<usize>);

    impl Pass<'_> for Offsets {
        fn plain_instruction(&mut self, plain: &PlainInstruction, _: Option<Spelling>) {
            self.0.push(plain.start);
        }

        fn plain_registers(&mut self, registers: PlainRegisters<'_>, _depth: usize) {
            self.0.push(registers.name.as_ptr().addr());
        }

        fn statement(&mut self, statement: &Spanned<Statement<'_>>, _depth: usize) {
            self.0.push(statement.span().start);
        }

        fn error(&mut self, error: &Error) {
            self.0.push(error.offset().unwrap() as usize);
        }
    }

    #[test]
    fn two_threads_show_what_one_does_whichever_bound_ends_a_batch() {
        let plain = "bra a; ".repeat(3 * PLAIN_PER_BATCH);
        let mixed = "bra a; ret; .reg .b32 a; ".repeat(3 * OTHERS_PER_BATCH);
        let text = format!("{{ {plain} ^; {mixed} }}");
        let source = Source::new(text.as_bytes());

        let mut expected = Offsets::default();
        on_this_thread(source.statements(), &mut expected);
        let mut found = (Offsets::default(), Offsets::default());
        on_two_threads(source.statements(), &mut found);
        assert_eq!(
            expected.0.len(),
            3 * PLAIN_PER_BATCH + 9 * OTHERS_PER_BATCH + 3
        );
        assert_eq!(found.0, expected);
        assert_eq!(found.1, expected);
    }
}
