//! Embeds every `languages/<code>/<name>.txt`, so that a new language needs no change to the code.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../languages");
    println!("cargo::rerun-if-changed={}", root.display());
    let mut table = String::from("&[\n");
    for folder in sorted_entries(&root)?.into_iter().filter(|entry| entry.is_dir()) {
        let code = name_of(&folder);
        if !(2..=3).contains(&code.len()) || !code.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return Err(format!("languages/{code} is not named by an ISO 639 code").into());
        }
        for file in sorted_entries(&folder)? {
            if let Some(name) = name_of(&file).strip_suffix(".txt") {
                writeln!(table, "({code:?}, {name:?}, include_str!({file:?})),")?;
            }
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("languages.rs"), table + "]")?;
    Ok(())
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = folder.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
