//! Reads a fleet file: CSV as `nvidia-smi --query-gpu=name,driver_version --format=csv` prints it,
//! with a `host` column if the nodes have names.

use crate::environments::gpu_name;
use crate::text::decode_text;
use csv::{ReaderBuilder, StringRecord, Trim};
use gpuport_core::{Catalog, Driver, Error, ErrorKind, Gpu};
use indexmap::{IndexMap, IndexSet};

/// What spreadsheets put between cells, depending on their language and format.
const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

const NO_HEADER: &str = "expected a header that names the columns `name` and `driver_version`, \
                         with commas, semicolons or tabs between them";

/// Nodes that are alike for every verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct NodeKind {
    pub(super) gpu: Gpu,
    pub(super) driver: Driver,
}

/// Each kind of node, with the names of the nodes that are of it.
pub(super) type Fleet = IndexMap<NodeKind, IndexSet<String>>;

/// Where in a row each cell is.
struct Columns {
    count: usize,
    name: usize,
    driver: usize,
    host: Option<usize>,
    capability: Option<usize>,
}

impl Columns {
    /// `None` if the row is not a header.
    fn from_header(row: &StringRecord) -> Option<Self> {
        // Files that are joined with `cat` keep their byte-order marks.
        let squashed = |cell: &str| {
            cell.to_lowercase()
                .replace([' ', '_', '-', '"', '\u{feff}'], "")
        };
        let position = |names: &[&str]| {
            row.iter()
                .position(|cell| names.contains(&squashed(cell).as_str()))
        };
        Some(Self {
            count: row.len(),
            name: position(&["name", "gpuname", "gpu"])?,
            driver: position(&["driverversion", "driver"])?,
            host: position(&["host", "hostname", "node"]),
            capability: position(&["computecap"]),
        })
    }

    fn node_kind(&self, row: &StringRecord, catalog: &'static Catalog) -> Result<NodeKind, Error> {
        if row.iter().skip(self.count).any(|extra| !extra.is_empty()) {
            return Err(invalid("there are more cells than the header has columns"));
        }
        let name =
            cell(row, Some(self.name)).ok_or_else(|| invalid("the GPU's name is missing"))?;
        let driver = cell(row, Some(self.driver))
            .ok_or_else(|| invalid("the driver's version is missing"))?;

        let gpu = gpu_name::identify(name, cell(row, self.capability), catalog)?;
        let driver = catalog.driver(driver)?;
        if !gpu.takes(driver) {
            return Err(invalid(format!(
                "{} is not a driver for {name}",
                driver.id()
            )));
        }
        Ok(NodeKind { gpu, driver })
    }
}

/// A cell that is there and is not empty.
fn cell(row: &StringRecord, column: Option<usize>) -> Option<&str> {
    // nvidia-smi puts a space after each comma, and CSV then takes quotes for part of the text.
    let text = row.get(column?)?.trim_matches('"');
    (!text.is_empty()).then_some(text)
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidValue, message)
}

/// Adds the file's nodes to the fleet. An error's message names the line.
pub(super) fn read(
    bytes: &[u8],
    catalog: &'static Catalog,
    fleet: &mut Fleet,
) -> Result<(), Error> {
    let text = decode_text(bytes);
    let separator = text.bytes().find(|byte| SEPARATORS.contains(byte));
    let rows = ReaderBuilder::new()
        .delimiter(separator.unwrap_or(b','))
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes())
        .into_records();

    let mut columns = None;
    let mut has_nodes = false;
    for row in rows {
        let row = row.map_err(|error| invalid(error.to_string()))?;
        if row.iter().all(str::is_empty) {
            continue;
        }
        // The output of several nodes, one after another, has a header for each.
        if let Some(header) = Columns::from_header(&row) {
            columns = Some(header);
            continue;
        }

        let on_line = |error: Error| error.within(format_args!("line {}", line_of(&row, &text)));
        let columns = columns
            .as_ref()
            .ok_or_else(|| on_line(invalid(NO_HEADER)))?;
        let kind = columns.node_kind(&row, catalog).map_err(on_line)?;
        let hosts = fleet.entry(kind).or_default();
        hosts.extend(cell(&row, columns.host).map(String::from));
        has_nodes = true;
    }

    if !has_nodes {
        return Err(invalid("it lists no GPU"));
    }
    Ok(())
}

/// The line that a row is on, from 1. The parser's own count starts before any empty lines.
fn line_of(row: &StringRecord, text: &str) -> usize {
    let start = row
        .position()
        .map_or(0, |position| position.byte() as usize);
    let rest = text[text.floor_char_boundary(start)..].trim_start_matches(['\r', '\n']);
    let before = &text[..text.len() - rest.len()];
    1 + before.replace("\r\n", "\n").matches(['\r', '\n']).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "host, name, driver_version\n\
                         n1, NVIDIA H100 80GB HBM3, 570.133.20\n\
                         n2, NVIDIA A100-SXM4-80GB, 535.104.05\n";

    fn fleet(bytes: impl AsRef<[u8]>) -> Result<Fleet, Error> {
        let mut fleet = Fleet::new();
        read(bytes.as_ref(), Catalog::builtin(), &mut fleet)?;
        Ok(fleet)
    }

    #[test]
    fn equal_nodes_are_one_kind() {
        let more = "n1, NVIDIA H100 80GB HBM3, 570.133.20\nn3, NVIDIA H100 PCIe, 570.133.20\n";
        let fleet = fleet(format!("{CLEAN}{more}")).unwrap();
        assert_eq!(fleet.len(), 2);
        assert_eq!(Vec::from_iter(&fleet[0]), ["n1", "n3"]);
    }

    #[test]
    fn files_as_people_save_them_read_as_the_clean_one() {
        let repeated_header = CLEAN.replace("n2", "\u{feff}host, name, driver_version\nn2");
        let variants = [
            CLEAN.replace(", ", ";"),
            CLEAN.replace(", ", "\t"),
            CLEAN.replace('\n', "\r\n"),
            CLEAN.replace('\n', ",,\n\n,,\n"),
            CLEAN.replace("host, name, driver_version", "Host,NAME,Driver Version"),
            CLEAN.replace("NVIDIA H100 80GB HBM3", "\"nvidia h100 80gb hbm3\""),
            format!("\u{feff}{CLEAN}"),
            repeated_header,
        ];
        for text in variants {
            assert_eq!(fleet(&text), fleet(CLEAN), "{text:?}");
        }

        let utf_16: Vec<u8> = format!("\u{feff}{CLEAN}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(fleet(utf_16), fleet(CLEAN));
    }

    #[test]
    fn a_capability_stands_in_for_a_name_that_is_not_known() {
        let fleet = fleet("name,driver_version,compute_cap\nGraphics Device,580,9.0\n").unwrap();
        assert_eq!(fleet.keys()[0].gpu.to_string(), "sm_90");
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let cases = [
            ("NVIDIA H100, 570.133.20\n", "line 1: expected a header"),
            (
                "name|driver_version\nH100|570\n",
                "line 1: expected a header",
            ),
            (
                "name,driver\r\n\r\n\r\nVoodoo,570\r\n",
                "line 4: unknown GPU",
            ),
            (
                "name,driver\nH100\n",
                "line 2: the driver's version is missing",
            ),
            (
                "name,driver\nH100,570,133\n",
                "line 2: there are more cells",
            ),
            (
                "name,driver\nH100,[N/A]\n",
                "line 2: `[N/A]` is not a driver",
            ),
            (
                "name,driver\nMI300X,580\n",
                "line 2: 580 is not a driver for",
            ),
            ("name,driver\n", "it lists no GPU"),
        ];
        for (text, start) in cases {
            let error = fleet(text).unwrap_err();
            assert!(error.message().starts_with(start), "{text:?}: {error}");
        }
    }
}
