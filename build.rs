//! Checks the food table and builds its index, so that a cold start reads only the rows it asks for.
//!
//! `food_cells.txt` has every cell, a column at a time, so that asking for names touches no page of
//! nutrients. Each reference to another food is replaced by that food's row number. `food_cells.rs`
//! says where each cell starts, `food_names.fst` maps every name to its row, and `words.fst` is the
//! vocabulary. None of them holds a pointer, which the loader would have to adjust at each start.

#[expect(dead_code, reason = "only `phrase` is needed here")]
#[path = "src/values/spelling.rs"]
mod spelling;

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::PathBuf,
};

const TABLE: &str = "src/foods/data/table";
const WORDS: &str = "src/foods/data/words.csv";
const HEADER: &str = "names,kind_of,stands_in,made_from,allergens,diet,staple,sold,grams,days,foodkeeper,usda,nutrients,waste";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Row {
    aisle: String,
    names: String,
    kind_of: String,
    stands_in: String,
    made_from: String,
    /// The columns that are passed on as they are.
    rest: Vec<String>,
}

fn read_rows() -> Result<Vec<Row>> {
    let mut paths = BTreeSet::new();
    for entry in fs::read_dir(TABLE)? {
        paths.insert(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
    let mut rows = Vec::new();
    for path in paths {
        let file_name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut reader = csv::Reader::from_path(&path)?;
        if !reader.headers()?.iter().eq(HEADER.split(',')) {
            return Err(format!("{} must begin with {HEADER}", path.display()).into());
        }
        for record in reader.records() {
            let record = record.map_err(|error| format!("{}: {error}", path.display()))?;
            let mut cells = record.iter().map(str::to_owned);
            rows.push(Row {
                aisle: file_name.replace('-', " "),
                names: cells.next().unwrap_or_default(),
                kind_of: cells.next().unwrap_or_default(),
                stands_in: cells.next().unwrap_or_default(),
                made_from: cells.next().unwrap_or_default(),
                rest: cells.collect(),
            });
        }
    }
    Ok(rows)
}

fn index_names(rows: &[Row]) -> Result<BTreeMap<String, u64>> {
    let mut index = BTreeMap::new();
    for (number, row) in (0..).zip(rows) {
        for name in row.names.split('|') {
            if *index.entry(spelling::phrase(name)).or_insert(number) != number {
                return Err(format!("two foods are called {name}").into());
            }
        }
    }
    Ok(index)
}

/// `pork|?beef` as `812|?790`.
fn numbered(references: &str, index: &BTreeMap<String, u64>) -> Result<String> {
    let mut numbers = Vec::new();
    for reference in references.split_terminator('|') {
        let doubt = if reference.starts_with('?') { "?" } else { "" };
        let Some(number) = index.get(&spelling::phrase(reference)) else {
            return Err(format!("a row refers to {reference}, which has no row").into());
        };
        numbers.push(format!("{doubt}{number}"));
    }
    Ok(numbers.join("|"))
}

/// The rows that have kinds which will not do for them: as their children, as cheddar is of cheese,
/// or only by name, as almond flour is of flour.
fn rows_with_distinct_kinds(rows: &[Row], index: &BTreeMap<String, u64>) -> BTreeSet<u64> {
    let mut found = BTreeSet::new();
    for (number, row) in (0..).zip(rows).filter(|(_, row)| row.stands_in != "any") {
        let mut general: Vec<String> = row.kind_of.split('|').map(spelling::phrase).collect();
        for name in row.names.split('|').map(spelling::phrase) {
            general.extend(name.split_once(' ').map(|(_, ending)| ending.to_owned()));
        }
        let numbers = general.iter().filter_map(|name| index.get(name));
        found.extend(numbers.filter(|other| **other != number));
    }
    found
}

/// Maps each term of the vocabulary to a bit for every row of the file that it is in.
fn index_words() -> Result<Vec<u8>> {
    let mut roles = BTreeMap::<String, u64>::new();
    for (bit, record) in csv::Reader::from_path(WORDS)?.records().enumerate() {
        for term in record?.get(1).unwrap_or_default().split('|') {
            *roles.entry(spelling::phrase(term)).or_default() |= 1 << bit;
        }
    }
    Ok(fst::Map::from_iter(roles)?.into_fst().into_inner())
}

/// The start of every 256th cell, and each cell's distance from that, which takes half the memory.
fn in_blocks(starts: &[usize]) -> String {
    let mut blocks = Vec::new();
    let mut distances = Vec::new();
    for block in starts.chunks(256) {
        let first = block.first().copied().unwrap_or_default();
        blocks.push(first);
        distances.extend(block.iter().map(|start| start - first));
    }
    format!("(&{blocks:?}, &{distances:?})")
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={TABLE}");
    println!("cargo::rerun-if-changed={WORDS}");
    let rows = read_rows()?;
    let index = index_names(&rows)?;

    let has_distinct_kinds = rows_with_distinct_kinds(&rows, &index);
    let mut cells_by_row = Vec::new();
    for (number, row) in (0..).zip(rows) {
        let (name, other_names) = row.names.split_once('|').unwrap_or((&row.names, ""));
        let mut cells = vec![
            name.to_owned(),
            other_names.to_owned(),
            row.aisle,
            numbered(&row.kind_of, &index)?,
            row.stands_in,
            String::from(if has_distinct_kinds.contains(&number) {
                "y"
            } else {
                ""
            }),
            numbered(&row.made_from, &index)?,
        ];
        cells.extend(row.rest);
        cells_by_row.push(cells);
    }
    let mut table = String::new();
    let mut starts = vec![0];
    for column in 0..cells_by_row.first().map_or(0, Vec::len) {
        for cell in cells_by_row.iter().filter_map(|cells| cells.get(column)) {
            table.push_str(cell);
            starts.push(table.len());
        }
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("food_cells.txt"), table)?;
    fs::write(out.join("food_cells.rs"), in_blocks(&starts))?;
    fs::write(out.join("words.fst"), index_words()?)?;
    let names = fst::Map::from_iter(index)?;
    fs::write(out.join("food_names.fst"), names.as_fst().as_bytes())?;
    Ok(())
}
