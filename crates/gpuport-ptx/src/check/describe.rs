//! Puts into words what an instruction expects, and what it was given.

use super::findings::quoted;
use super::kind::{Kind, Kinds};
use super::part::Part;
use super::table::choices::Choices;
use super::table::rules::{Role, Shape};

/// Such as "a .b32 register" or "a label".
pub(super) fn kind(kind: Kind) -> String {
    let words = match kind {
        Kind::Integer => "an integer",
        Kind::Single => "a single-precision constant",
        Kind::Double => "a double-precision constant",
        Kind::Sink => "the sink",
        Kind::NotPred => "a negated predicate",
        Kind::Negated => "a negated register",
        Kind::Special32 | Kind::Tid => "a 32-bit special register",
        Kind::Special64 | Kind::GridId => "a 64-bit special register",
        Kind::SpecialPred => "a special predicate",
        Kind::Parameter => "a parameter of the kernel",
        Kind::Input => "a parameter of the function",
        Kind::Output => "the result of the function",
        Kind::Argument => "a .param variable",
        Kind::Function => "a function",
        Kind::Kernel => "a kernel",
        Kind::Label => "a label",
        Kind::BranchTargets => "a list of branch targets",
        Kind::CallTargets => "a prototype or a list of call targets",
        Kind::Byte | Kind::Bytes | Kind::SomeBytes => "a choice of bytes",
        Kind::Half | Kind::Halves => "a choice of half words",
        _ if kind.is_register() => return format!("a .{} register", kind.name()),
        _ => return format!("a .{} variable", kind.name()),
    };
    words.to_owned()
}

/// Such as "`%r1`, a .b32 register".
pub(super) fn part(part: &Part, text: &str) -> String {
    let written = quoted(text.get(part.span.clone()).unwrap_or_default());
    match part.role {
        Role::Vector(length) if part.kind.is_register() => {
            format!("a vector of {length} .{} registers", part.kind.name())
        }
        Role::Vector(length) => format!("{written}, a vector of {length}"),
        Role::Value | Role::Base => format!("{written}, {}", kind(part.kind)),
    }
}

/// What may stand in a place. What ptxas takes only by mistake is left out.
pub(super) fn choices(choices: &Choices, role: Role) -> String {
    let mut kinds = choices.kinds.without(choices.doubtful | choices.narrow);
    if role == Role::Base {
        kinds = kinds.without(small_registers());
    }
    if kinds.has(Kind::U32) {
        kinds = kinds.without(Kinds::of(Kind::F16x2));
    }

    let mut items = Vec::new();
    let registers = kinds.iter().filter(|kind| kind.is_register());
    let types: Vec<String> = registers.map(|kind| format!(".{}", kind.name())).collect();
    if !types.is_empty() {
        items.push(format!("a {} register", one_of(&types)));
    }
    if kinds.has(Kind::Integer) {
        items.push(integers(choices));
    }
    if kinds.has(Kind::Double) {
        items.push("a floating-point constant".to_owned());
    } else if kinds.has(Kind::Single) {
        items.push("a constant such as 0f3F800000".to_owned());
    }

    let variables = kinds.iter().filter(|&each| Kinds::VARIABLES.has(each));
    match &variables.map(kind).collect::<Vec<_>>()[..] {
        few @ ([] | [_] | [_, _] | [_, _, _]) => items.extend_from_slice(few),
        _ => items.push("a variable".to_owned()),
    }
    let labels = [Kind::Label, Kind::BranchTargets, Kind::Sink].into_iter();
    items.extend(labels.filter(|&each| kinds.has(each)).map(kind));

    if items.is_empty() {
        return "another operand".to_owned();
    }
    items.join(", or ")
}

fn small_registers() -> Kinds {
    let small = Kinds::REGISTERS.iter().filter(|kind| kind.bytes() < 4);
    small.fold(Kinds::NONE, |kinds, kind| kinds | Kinds::of(kind))
}

pub(super) fn integers(choices: &Choices) -> String {
    let ranges: Vec<String> = choices.integers.iter().map(ToString::to_string).collect();
    match ranges[..] {
        [] => "an integer".to_owned(),
        _ => one_of(&ranges),
    }
}

/// The shapes that an operand may have, such as "one value or a vector of 2".
pub(super) fn shapes(shapes: &[Shape]) -> String {
    let roles = |shape: &Shape| Vec::from_iter(shape.iter().map(|place| place.role));
    let each: Vec<String> = shapes.iter().map(|each| shape(&roles(each))).collect();
    one_of(&each)
}

pub(super) fn shape(roles: &[Role]) -> String {
    match roles {
        [Role::Value] => "one value".to_owned(),
        [Role::Vector(length)] => format!("a vector of {length}"),
        [Role::Base] => "an address".to_owned(),
        [Role::Base, .., Role::Vector(length)] => format!("an address with a vector of {length}"),
        [Role::Base, more @ ..] => format!("an address with {} more", more.len()),
        [first, ..] => format!("{} and a predicate", shape(&[*first])),
        [] => "nothing".to_owned(),
    }
}

/// `a, b or c`
pub(super) fn one_of(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => items.concat(),
    }
}
