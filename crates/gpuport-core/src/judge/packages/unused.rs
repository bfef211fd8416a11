//! Files and modules that no program will give to the driver, whatever the GPU.

use super::inference::Inference;
use super::layout::Entry;
use super::member::{Fit, Member};
use crate::member_path;
use crate::model::image::Image;
use crate::model::module::Role;
use crate::model::requirement::ImageKind;
use crate::model::target::Api;

/// Endings of files that are built to hold code, so that damage to one may hide GPU code.
const CODE_FILE_ENDINGS: [&str; 9] = [
    ".so", ".dll", ".pyd", ".fatbin", ".cubin", ".ptx", ".hsaco", ".co", ".spv",
];

/// Why a whole file does not count. `members` are its modules for the kind of driver `api`.
pub(super) fn why_file_does_not_count(
    entry: &Entry<'_>,
    members: &[Member<'_, '_>],
    api: Api,
    package_has_code: bool,
) -> Option<Inference> {
    if entry.is_optional {
        return Some(Inference::Optional);
    }
    if let Some(what) = entry.unused_as {
        return Some(Inference::Unused(what));
    }
    if entry.is_named() || !members.is_empty() {
        return None;
    }

    // Only its gaps are left, and the question is whether they could hide code for this driver.
    if is_code_file(entry) {
        let is_for_other_api = entry.words.api.is_some_and(|named| named != api);
        return is_for_other_api.then_some(Inference::OtherVendorsFile);
    }
    let file = entry.file;
    let is_in_named_archive = member_path::on_disk(file.path()) == file.input();
    let is_the_named_package =
        is_in_named_archive && member_path::archives(file.path()).count() == 1;
    let is_bystander = file.package().is_some() && !package_has_code && !is_the_named_package;
    is_bystander.then_some(Inference::PackageWithoutCode)
}

/// Why no program can depend on this module's loading.
pub(super) fn why_no_work(member: &Member<'_, '_>) -> Option<Inference> {
    if member.is_idle {
        return Some(Inference::NoKernels);
    }
    // No driver loads these; a linker turns them into something that one does.
    let is_intermediate =
        |image: &Image| matches!(image.kind(), ImageKind::LtoIr | ImageKind::LlvmBitcode);
    let module = member.module;
    let is_linker_input = module.role() == Role::LinkInput
        && module.is_complete()
        && module.built_images().all(is_intermediate);
    (is_linker_input && member.fit != Fit::Loads).then_some(Inference::LinkerInput)
}

fn is_code_file(entry: &Entry<'_>) -> bool {
    let name = member_path::file_name(entry.file.path());
    name.contains(".so.")
        || CODE_FILE_ENDINGS
            .iter()
            .any(|ending| name.ends_with(ending))
}
