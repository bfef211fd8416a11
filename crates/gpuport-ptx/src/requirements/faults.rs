//! Puts into words what stops a module from compiling, or may stop it.

use super::feature::Feature;
use super::shared::tracker::Largest;
use super::survey::functions::Undefined;
use super::survey::refusals::{Refusal, RefusalKind};
use super::survey::state::Survey;
use crate::header::Header;
use crate::text::{Encoding, Text};
use foldhash::HashSet;
use gpuport_core::catalog::is_driver_function;
use gpuport_core::{PtxFault, PtxFaultKind};

/// A verdict needs the first few faults of a sort, not thousands.
const MAX_FAULTS: usize = 20;
const MAX_CONSTANT_BYTES: u64 = 65_536;
const MAX_PARAMETER_BYTES: u64 = 32_764;
/// Every GPU takes this much static shared memory.
const SAFE_SHARED_BYTES: u64 = 48 << 10;

/// The starts of the names that ptxas 13.5 leaves for a driver to supply, beside those that the
/// catalog lists. The rest of the device runtime, such as `cudaMalloc`, has to be linked.
const PERHAPS_SUPPLIED: [&str; 9] = [
    "__cuda_syscall",
    "__profile",
    "cnp",
    "cudaDeviceMemcpy",
    "cudaDeviceSynchronize",
    "cudaFabricOp",
    "cudaResizeSharedMemory",
    "cudaSubgrid",
    "vfprintf",
];

/// The faults that no other header would cure.
pub(super) fn of_text(text: &Text<'_>, survey: &Survey<'_>) -> Vec<PtxFault> {
    let mut faults = Vec::new();
    faults.extend(encoding(text));
    faults.extend(non_ascii(text));
    faults.extend(too_large(
        ".const",
        survey.constant_bytes,
        MAX_CONSTANT_BYTES,
    ));
    faults.extend(too_large(
        ".param",
        survey.parameter_bytes,
        MAX_PARAMETER_BYTES,
    ));
    faults.extend(uncertain_shared(survey.largest_shared));

    for refusal in survey.refusals.iter() {
        faults.push(refused(text, refusal));
    }

    let undefined = survey.functions.undefined();
    let missing = undefined.filter(|function| !is_driver_function(function.name.as_bytes()));
    for function in missing.take(MAX_FAULTS) {
        faults.push(unresolved(text, &function));
    }
    faults
}

fn encoding(text: &Text<'_>) -> Option<PtxFault> {
    let message = match text.encoding {
        Encoding::Plain => return None,
        Encoding::Utf8WithMark => "the driver refuses PTX with a byte-order mark",
        Encoding::Utf16 => "the driver refuses PTX with UTF-16 text",
    };
    Some(PtxFault::new(PtxFaultKind::Encoding, "encoding", message))
}

fn non_ascii(text: &Text<'_>) -> Option<PtxFault> {
    if text.is_ascii() {
        return None;
    }
    let offset = text.as_str().bytes().position(|byte| !byte.is_ascii())?;
    let line = text.line_of(offset);
    let message =
        format!("line {line}: the driver refuses a non-ASCII character, even in a comment");
    Some(PtxFault::new(PtxFaultKind::NonAscii, "encoding", message))
}

/// ptxas may drop data that is not used, so too much of it is no certain failure.
fn too_large(space: &str, bytes: u64, limit: u64) -> Option<PtxFault> {
    if bytes <= limit {
        return None;
    }
    let message = format!("{bytes} bytes of {space} data are over the {limit} that ptxas allows");
    Some(PtxFault::new(PtxFaultKind::Unknown, space, message))
}

/// The judge fails a module on its figure for shared memory, so it is given only what is certain.
/// An upper bound that might be too much is a doubt instead.
fn uncertain_shared(largest: Largest) -> Option<PtxFault> {
    let Largest { at_least, at_most } = largest;
    if at_most == at_least || at_most <= SAFE_SHARED_BYTES {
        return None;
    }
    let message = format!(
        "a kernel may use up to {at_most} bytes of static shared memory, \
         and only {SAFE_SHARED_BYTES} are sure to load"
    );
    Some(PtxFault::new(PtxFaultKind::Unknown, ".shared", message))
}

fn refused(text: &Text<'_>, refusal: &Refusal<'_>) -> PtxFault {
    let name = refusal.name;
    let line = text.line_of(refusal.offset);
    let fault = |kind, problem| PtxFault::new(kind, name, format!("line {line}: {name} {problem}"));
    match refusal.kind {
        RefusalKind::UnsizedExtern => fault(
            PtxFaultKind::Unresolved,
            "is an external array of unknown size",
        ),
        RefusalKind::Unified => fault(
            PtxFaultKind::Unresolved,
            "has a unified address, which only linking gives",
        ),
        RefusalKind::Sampler => fault(
            PtxFaultKind::Sampler,
            "is a sampler, which CUDA does not load",
        ),
        RefusalKind::OpaqueParameter => fault(
            PtxFaultKind::OpaqueParameter,
            "takes a sampler, texture or surface reference",
        ),
        RefusalKind::OpenClPointer => fault(
            PtxFaultKind::Unknown,
            "has a `.ptr .shared` or `.ptr .local` parameter, which driver 580 does not load",
        ),
    }
}

fn unresolved(text: &Text<'_>, function: &Undefined<'_>) -> PtxFault {
    let name = function.name;
    let kind = if PERHAPS_SUPPLIED.iter().any(|start| name.starts_with(start)) {
        PtxFaultKind::Unknown
    } else {
        PtxFaultKind::Unresolved
    };
    let line = text.line_of(function.first_use);
    let message = format!("line {line}: {name} is called and not defined");
    PtxFault::new(kind, name, message)
}

pub(super) fn of_address_size(header: Header) -> Option<PtxFault> {
    if header.address_size != Some(32) {
        return None;
    }
    Some(PtxFault::new(
        PtxFaultKind::AddressSize,
        ".address_size",
        "it has 32-bit addresses, which drivers for 64-bit hosts do not compile",
    ))
}

/// The features that the header does not allow, and then those that it may not.
pub(super) fn of_features(features: &[Feature], header: Header) -> Vec<PtxFault> {
    let mut faults = Vec::new();
    let mut undecided = Vec::new();
    for feature in features {
        match feature.is_allowed(header.target, header.version) {
            Some(true) => {}
            Some(false) => faults.push(not_allowed(feature, header)),
            None => undecided.push(feature),
        }
        if faults.len() == MAX_FAULTS {
            break;
        }
    }

    for feature in undecided.into_iter().take(MAX_FAULTS - faults.len()) {
        if feature.is_known() {
            // Then it is the header that is unknown, and saying so once is enough.
            faults.push(unknown_header(header));
            break;
        }
        faults.push(unknown_feature(feature));
    }
    faults
}

/// Once the text is known to be wrong, doubts about it add nothing. And a module whose addresses
/// are declared to have 32 bits need not be told that it uses them.
pub(super) fn drop_needless(faults: &mut Vec<PtxFault>) {
    // The checker and the table may doubt one thing.
    let mut seen = HashSet::default();
    faults.retain(|it| it.kind != PtxFaultKind::Unknown || seen.insert(it.subject.clone()));

    if faults
        .iter()
        .any(|fault| fault.kind == PtxFaultKind::Invalid)
    {
        faults.retain(|fault| fault.kind != PtxFaultKind::Unknown);
    }
    let is_narrow = |fault: &PtxFault| fault.kind == PtxFaultKind::AddressSize;
    if faults.iter().filter(|fault| is_narrow(fault)).count() > 1 {
        faults.retain(|fault| !is_narrow(fault) || fault.subject == ".address_size");
    }
}

fn not_allowed(feature: &Feature, header: Header) -> PtxFault {
    let message = feature.refusal(header);
    PtxFault::new(PtxFaultKind::NotAllowed, feature.name(), message)
}

fn unknown_header(header: Header) -> PtxFault {
    let message = format!(
        "gpuport does not know which instructions PTX {} allows on {}",
        header.version, header.target
    );
    PtxFault::new(PtxFaultKind::Unknown, ".version", message)
}

fn unknown_feature(feature: &Feature) -> PtxFault {
    let name = feature.name();
    let message = format!("line {}: gpuport does not know {name}", feature.line());
    PtxFault::new(PtxFaultKind::Unknown, name, message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    /// Each fault as its kind and subject.
    fn faults_under(header: &str, body: &str) -> Vec<String> {
        let text = format!("{header}\n{body}");
        let requirement = Source::new(text.as_bytes()).analyze().requirement();
        let describe = |fault: &PtxFault| format!("{} {}", fault.kind, fault.subject);
        requirement.unwrap().faults.iter().map(describe).collect()
    }

    fn faults(body: &str) -> Vec<String> {
        faults_under(".version 8.1 .target sm_90", body)
    }

    fn faults_of_calling(name: &str) -> Vec<String> {
        faults(&format!(
            ".extern .func {name}(); .entry k() {{ call {name}; }}"
        ))
    }

    #[test]
    fn an_undefined_function_is_a_fault_only_if_it_is_used() {
        assert_eq!(faults_of_calling("missing"), ["unresolved missing"]);
        assert!(faults(".extern .func missing();").is_empty());
    }

    #[test]
    fn a_function_may_be_defined_after_its_use() {
        assert!(faults(".func f(); .entry k() { call f; } .func f() {}").is_empty());
    }

    #[test]
    fn the_driver_supplies_some_functions_and_may_supply_others() {
        assert!(faults_of_calling("vprintf").is_empty());
        assert!(faults_of_calling("cudaGraphLaunch").is_empty());
        assert_eq!(faults_of_calling("vfprintf"), ["unknown vfprintf"]);
    }

    #[test]
    fn the_driver_does_not_supply_the_device_runtime() {
        assert_eq!(faults_of_calling("cudaMalloc"), ["unresolved cudaMalloc"]);
    }

    #[test]
    fn a_kernel_that_takes_a_pointer_to_shared_memory_is_in_doubt() {
        let kernel = ".entry k(.param .u64 .ptr .shared p) {}";
        assert_eq!(faults(kernel), ["unknown k"]);
    }

    #[test]
    fn only_shared_memory_may_be_an_external_array_of_no_size() {
        assert_eq!(faults(".extern .global .b8 a[], b[];"), ["unresolved a"]);
        assert!(faults(".extern .shared .b8 a[];").is_empty());
    }

    #[test]
    fn declarations_that_the_driver_refuses_are_faults() {
        assert_eq!(faults(".global .samplerref s;"), ["sampler s"]);
        assert_eq!(
            faults(".entry k(.param .texref t) {}")[0],
            "opaque-parameter k"
        );
        assert_eq!(
            faults(".global .attribute(.unified(1, 2)) .b8 u;"),
            ["unresolved u"]
        );
        assert_eq!(faults(".address_size 32"), ["address-size .address_size"]);
        assert_eq!(faults("// \u{b5}s"), ["non-ascii encoding"]);
    }

    #[test]
    fn constants_are_added_up() {
        assert!(faults(".const .b8 a[65535]; .const .b8 b;").is_empty());
        assert_eq!(faults(".const .b8 a[65536]; .const .b8 b;"), ["invalid b"]);
    }

    #[test]
    fn parameters_have_a_limit() {
        assert!(faults(".entry k(.param .b8 a[32764]) {}").is_empty());
        assert_eq!(faults(".entry k(.param .b8 a[32765]) {}"), ["invalid k"]);
    }

    #[test]
    fn an_error_leaves_no_need_for_doubts() {
        assert_eq!(faults(".entry k() { _teleport; }"), ["unknown _teleport"]);
        assert_eq!(faults(".entry k() { _teleport; bra a; }"), ["invalid a"]);
    }

    #[test]
    fn a_header_from_the_future_is_one_doubt() {
        let found = faults_under(".version 42.0 .target sm_90", ".entry k() { exit; ret; }");
        assert_eq!(found, ["unknown .version"]);
    }

    #[test]
    fn faults_are_bounded() {
        let body: String = (0..100).map(|n| format!("_teleport{n};")).collect();
        let found = faults(&format!(".entry k() {{ {body} }}"));
        assert!(found.len() < 2 * MAX_FAULTS, "{found:?}");
    }
}
