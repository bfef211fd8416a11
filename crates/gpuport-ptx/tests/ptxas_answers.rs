//! Compares verdicts on single instructions with those that `cargo xtask ptx-check --record` took
//! from ptxas.

use gpuport_ptx::Source;

/// The sample is drawn without regard to our verdicts, so the table lacks a few of its forms.
/// And ptxas may crash on a `st.param` through a register, which it was not asked to compile.
const MOST_UNKNOWN: usize = 5;

struct Answer<'a> {
    target: &'a str,
    version: &'a str,
    /// `allowed` or `not-allowed`.
    answer: &'a str,
    form: &'a str,
}

impl<'a> Answer<'a> {
    fn parse(row: &'a str) -> Self {
        let [target, version, answer, form] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not four columns: {row}");
        };
        Self {
            target,
            version,
            answer,
            form,
        }
    }

    /// Old headers refuse some of these, so they are there only if the form needs them.
    fn declarations(&self) -> String {
        let mut text =
            ".reg .pred p; .reg .b8 c; .reg .b16 h; .reg .b32 r; .reg .b64 d;".to_owned();
        for (name, declaration) in [
            ("q", ".reg .b128 q;"),
            ("label", "label:"),
            ("labels", "label: labels: .branchtargets label;"),
            ("prototype", "prototype: .callprototype _ ();"),
        ] {
            if self
                .form
                .split([' ', ',', ';', '{', '}'])
                .any(|word| word == name)
            {
                text += declaration;
            }
        }
        text
    }

    /// `allowed`, `not-allowed` or `unknown`.
    fn our_verdict(&self) -> &'static str {
        let text = format!(
            ".version {}\n.target {}\n.func function() {{}} .entry k() {{ {} {} }}",
            self.version,
            self.target,
            self.declarations(),
            self.form
        );
        let analysis = Source::new(text.as_bytes()).analyze();
        assert_eq!(analysis.errors(), [], "{}", self.form);

        // ptxas was asked about each line among others, and did not go on to compile it.
        let mut faults = analysis.requirement().unwrap().faults;
        faults.retain(|fault| fault.kind.as_str() != "address-size");
        faults
            .first()
            .map_or("allowed", |fault| fault.kind.as_str())
    }
}

#[test]
fn no_verdict_differs_from_ptxas_and_few_are_unknown() {
    let root = env!("CARGO_MANIFEST_DIR");
    let path = format!("{root}/../../corpus/ptx/ptxas-answers.tsv");
    let recorded = std::fs::read_to_string(path).unwrap();
    let rows: Vec<&str> = recorded.lines().skip(1).collect();
    assert!(rows.len() > 1000, "only {} rows", rows.len());

    let mut unknown = Vec::new();
    for &row in &rows {
        let recorded = Answer::parse(row);
        match recorded.our_verdict() {
            "unknown" => unknown.push(row),
            // No header allows such a form.
            "invalid" => assert_eq!(recorded.answer, "not-allowed", "{row}"),
            verdict => assert_eq!(verdict, recorded.answer, "{row}"),
        }
    }

    assert!(unknown.len() <= MOST_UNKNOWN, "unknown: {unknown:#?}");
}
