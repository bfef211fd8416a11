//! Names for extracted images that are safe, distinct, and the same in every release.
//!
//! A name such as `libk.so_1a2b3c4d_00002030_1.sm_90.cubin` has the name of the input file, a hash
//! of its whole path, the module's offset, the image's index, its target and its kind.

use crate::read::visitor::Payload;
use gpuport_core::{ImageKind, member_path};
use siphasher::sip::SipHasher13;
use std::collections::HashMap;

/// How much of an input's name is kept, so that the whole fits any file system's limit.
const MAX_PART_LENGTH: usize = 80;

/// The name that an image has unless another has taken it.
pub(super) struct Name {
    stem: String,
    /// The target and the kind: `sm_90.cubin`.
    ending: String,
}

impl Name {
    pub(super) fn of(payload: &Payload<'_>) -> Self {
        let extension = extension(payload.image.kind());
        let ending = match payload.image.target() {
            Some(target) => format!("{}.{extension}", sanitize(&target.to_string())),
            None => extension.to_owned(),
        };
        let stem = stem(payload);
        Self { stem, ending }
    }
}

/// Gives out the names of the files in one folder.
#[derive(Debug, Default)]
pub(super) struct Names {
    /// How often each stem was given out, in lower case because some file systems ignore case.
    uses: HashMap<String, usize>,
}

impl Names {
    /// Numbers a name that was given out before, as when an archive holds one path twice.
    pub(super) fn assign(&mut self, Name { stem, ending }: &Name) -> String {
        let uses = self.uses.entry(stem.to_ascii_lowercase()).or_default();
        let name = match *uses {
            0 => format!("{stem}.{ending}"),
            earlier => format!("{stem}-{earlier}.{ending}"),
        };
        *uses += 1;
        name
    }
}

fn stem(payload: &Payload<'_>) -> String {
    let mut file = sanitize(member_path::file_name(payload.path));
    if file.is_empty() {
        file.push_str("input");
    }
    let hash = hash_path(payload.path);
    let offset = payload.module_offset;
    let index = payload.index;
    format!("{file}_{hash:08x}_{offset:08x}_{index}")
}

/// Tells apart files of one name. A counter would depend on which thread met which file first.
///
/// Scripts rely on the names, so the function must not change: it is the low half of SipHash-1-3
/// with a key of zeros.
fn hash_path(path: &str) -> u32 {
    SipHasher13::new_with_keys(0, 0).hash(path.as_bytes()) as u32
}

/// Text from an input as part of a name that no shell or file system gives a meaning.
fn sanitize(text: &str) -> String {
    // A leading dot would hide the file, and a leading dash would make it look like a flag.
    text.trim_start_matches(['.', '-'])
        .chars()
        .take(MAX_PART_LENGTH)
        .map(|c| if is_safe(c) { c } else { '_' })
        .collect()
}

fn is_safe(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '+')
}

fn extension(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::Cubin => "cubin",
        ImageKind::Ptx => "ptx",
        ImageKind::LtoIr => "ltoir",
        ImageKind::TileIr => "tileir",
        ImageKind::Spirv => "spv",
        ImageKind::AmdCodeObject => "hsaco",
        ImageKind::LlvmBitcode => "bc",
        _ => "bin",
    }
}

/// The expected names are those that gpuport 0.1.0 writes.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::cubin;
    use gpuport_core::{AmdRequirement, Image, Requirement};

    fn first_image<'a>(path: &'a str, image: &'a Image) -> Payload<'a> {
        Payload {
            path,
            module_offset: 0,
            index: 0,
            image,
            bytes: &[],
        }
    }

    fn name_of_cubin_in(path: &str) -> String {
        Names::default().assign(&Name::of(&first_image(path, &cubin("sm_70"))))
    }

    #[test]
    fn the_hash_is_of_the_whole_path() {
        assert_eq!(
            name_of_cubin_in("corpus/archives/k.zip!/lib/k.fatbin"),
            "k.fatbin_cdb3cc38_00000000_0.sm_70.cubin"
        );
        assert_eq!(
            name_of_cubin_in("-!/lib/k.fatbin"),
            "k.fatbin_873a407b_00000000_0.sm_70.cubin"
        );
    }

    #[test]
    fn the_offset_is_in_hexadecimal() {
        let image = cubin("sm_90");
        let payload = Payload {
            module_offset: 13432,
            ..first_image("corpus/driver/programs/both-sm90", &image)
        };
        assert_eq!(
            Names::default().assign(&Name::of(&payload)),
            "both-sm90_efcfbfbe_00003478_0.sm_90.cubin"
        );
    }

    #[test]
    fn the_colon_of_an_amd_target_is_replaced() {
        let requirement = AmdRequirement::new("gfx90a:xnack+".parse().unwrap(), 5);
        let image = Image::new(Requirement::AmdCodeObject(requirement), 100);
        let payload = Payload {
            index: 1,
            ..first_image("corpus/offload/hip.bundle", &image)
        };
        assert_eq!(
            Names::default().assign(&Name::of(&payload)),
            "hip.bundle_3eec41f0_00000000_1.gfx90a_xnack+.hsaco"
        );
    }

    #[test]
    fn an_image_without_a_target_has_only_its_extension() {
        let image = Image::new(Requirement::AmdSpirv, 100);
        assert_eq!(
            Names::default().assign(&Name::of(&first_image("corpus/field/half.spv", &image))),
            "half.spv_f3d14d1d_00000000_0.spv"
        );
    }

    #[test]
    fn folders_and_unsafe_characters_do_not_reach_the_name() {
        assert_eq!(
            name_of_cubin_in("twice.zip!/../-\u{fc} x.so"),
            "__x.so_fbf84f8e_00000000_0.sm_70.cubin"
        );
        assert_eq!(
            name_of_cubin_in(r"twice.zip!/a\b.so"),
            "b.so_5f09d090_00000000_0.sm_70.cubin"
        );
    }

    #[test]
    fn a_name_of_which_nothing_is_left_becomes_input() {
        assert_eq!(
            name_of_cubin_in("-"),
            "input_b18b230e_00000000_0.sm_70.cubin"
        );
    }

    #[test]
    fn a_long_name_is_shortened() {
        assert_eq!(
            name_of_cubin_in(&format!("twice.zip!/{}", "n".repeat(100))),
            format!("{}_597bab41_00000000_0.sm_70.cubin", "n".repeat(80))
        );
    }

    #[test]
    fn a_path_that_comes_again_is_numbered() {
        let image = cubin("sm_70");
        let payload = first_image("twice.zip!/k.so", &image);
        let mut names = Names::default();
        assert_eq!(
            names.assign(&Name::of(&payload)),
            "k.so_d6ad97f5_00000000_0.sm_70.cubin"
        );
        assert_eq!(
            names.assign(&Name::of(&payload)),
            "k.so_d6ad97f5_00000000_0-1.sm_70.cubin"
        );
        assert_eq!(
            names.assign(&Name::of(&payload)),
            "k.so_d6ad97f5_00000000_0-2.sm_70.cubin"
        );
    }
}
