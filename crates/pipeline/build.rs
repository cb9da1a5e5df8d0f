//! Gives the build a fingerprint of its sources and models. A state folder's cached records and a
//! cluster's messages are only read by a build with the same one.

use std::io::{self, Read};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    let mut hash = Xxh3::new();
    for folder in ["../../models"] {
        println!("cargo::rerun-if-changed={folder}");
        add(Path::new(folder), &mut hash)?;
    }
    println!("cargo::rustc-env=COREFLOW_BUILD={:016x}", hash.digest());
    Ok(())
}

fn add(path: &Path, hash: &mut Xxh3) -> io::Result<()> {
    if path.is_dir() {
        let entries = path.read_dir()?.map(|entry| Ok(entry?.path()));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| add(entry, hash));
    }
    // A trained model starts with its own checksum.
    let telling = if path.extension().is_some_and(|end| end == "bin") { 256 } else { u64::MAX };
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(telling).read_to_end(&mut bytes)?;
    hash.update(&bytes);
    Ok(())
}
