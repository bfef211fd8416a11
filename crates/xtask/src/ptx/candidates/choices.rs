//! Expands `<a|b|>`, which stands for `a`, for `b` and for nothing. Choices may nest.

/// Every line that the pattern stands for. `OR` becomes a `|` of PTX.
pub(super) fn expand(pattern: &str) -> Vec<String> {
    let mut lines = Vec::new();
    expand_into(pattern, &mut lines);
    lines
}

fn expand_into(pattern: &str, lines: &mut Vec<String>) {
    let Some(group) = Group::first_in(pattern) else {
        lines.push(pattern.replace("OR", "|"));
        return;
    };
    for choice in group.choices {
        expand_into(&[group.before, choice, group.after].concat(), lines);
    }
}

/// A pattern, cut at one pair of brackets.
struct Group<'a> {
    before: &'a str,
    choices: Vec<&'a str>,
    after: &'a str,
}

impl<'a> Group<'a> {
    fn first_in(pattern: &'a str) -> Option<Self> {
        let (before, inside) = pattern.split_once('<')?;
        let mut choices = Vec::new();
        let mut choice_start = 0;
        let mut inner_groups = 0;
        for (at, byte) in inside.bytes().enumerate() {
            match byte {
                b'<' => inner_groups += 1,
                b'>' if inner_groups > 0 => inner_groups -= 1,
                b'|' if inner_groups == 0 => {
                    choices.push(&inside[choice_start..at]);
                    choice_start = at + 1;
                }
                b'>' => {
                    choices.push(&inside[choice_start..at]);
                    return Some(Self {
                        before,
                        choices,
                        after: &inside[at + 1..],
                    });
                }
                _ => {}
            }
        }
        panic!("a `<` is never closed in `{pattern}`");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_multiply_and_a_choice_may_be_empty() {
        assert_eq!(
            expand("<add|sub><|.cc>"),
            ["add", "add.cc", "sub", "sub.cc"]
        );
    }

    #[test]
    fn groups_nest() {
        assert_eq!(expand("<a<1|2>|b>;"), ["a1;", "a2;", "b;"]);
    }

    #[test]
    fn or_stands_for_a_bar() {
        assert_eq!(expand("setp <p|pORp>"), ["setp p", "setp p|p"]);
    }
}
