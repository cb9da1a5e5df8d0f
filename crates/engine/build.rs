//! Fingerprints of what decides a crate's results: its code and that of the crates it is built on,
//! the versions of their dependencies, and the embedded models. Comments and unit tests play no part.
//!
//! `COREFLOW_BUILD` is the engine's, and `COREFLOW_ANNOTATION` the annotator's.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

const ROOT: &str = "../..";
/// What the crates embed from outside their own folders.
const DATA_FOLDERS: [&str; 2] = ["models", "languages"];
/// No build reads these.
const IGNORED: [&str; 4] = ["md", "py", "pyc", "sh"];

/// What `Cargo.lock` says of all versions of a package.
#[derive(Default)]
struct Package<'a> {
    versions: Vec<&'a str>,
    dependencies: Vec<&'a str>,
}

fn main() -> io::Result<()> {
    let lock = Path::new(ROOT).join("Cargo.lock");
    println!("cargo::rerun-if-changed={}", lock.display());
    let lock = std::fs::read_to_string(lock)?;
    let packages = read_lock(&lock);
    let own = std::env::var("CARGO_PKG_NAME").map_err(io::Error::other)?;
    for (variable, top) in [("BUILD", own.as_str()), ("ANNOTATION", "coreflow-annotate")] {
        let mut hash = Xxh3::new();
        hash.update(format!("{:?}", char::UNICODE_VERSION).as_bytes());
        let mut folders = DATA_FOLDERS.map(String::from).to_vec();
        for name in closure(top, &packages) {
            match name.strip_prefix("coreflow-") {
                Some(folder) => folders.push(format!("crates/{folder}")),
                None => hash.update(format!("{name} {:?}", packages[name].versions).as_bytes()),
            }
        }
        for folder in folders.iter().map(|it| Path::new(ROOT).join(it)).filter(|it| it.exists()) {
            println!("cargo::rerun-if-changed={}", folder.display());
            add(&folder, &mut hash)?;
        }
        println!("cargo::rustc-env=COREFLOW_{variable}={:016x}", hash.digest());
    }
    Ok(())
}

fn read_lock(lock: &str) -> BTreeMap<&str, Package<'_>> {
    let mut packages = BTreeMap::<_, Package>::new();
    let mut name = "";
    for line in lock.lines() {
        let Some(value) = line.split('"').nth(1) else { continue };
        if line.starts_with("name") {
            name = value;
        } else if line.starts_with("version") {
            packages.entry(name).or_default().versions.push(value);
        } else if line.starts_with(' ') {
            packages.entry(name).or_default().dependencies.extend(value.split(' ').next());
        }
    }
    packages
}

fn closure<'a>(top: &'a str, packages: &BTreeMap<&str, Package<'a>>) -> BTreeSet<&'a str> {
    let (mut found, mut waiting) = (BTreeSet::new(), vec![top]);
    while let Some(name) = waiting.pop() {
        if found.insert(name) {
            waiting.extend(&packages[name].dependencies);
        }
    }
    found
}

fn add(path: &Path, hash: &mut Xxh3) -> io::Result<()> {
    if path.is_dir() {
        let entries = path.read_dir()?.map(|entry| Ok(entry?.path()));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| add(entry, hash));
    }
    let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
    if IGNORED.contains(&extension) || path.ends_with("tests.rs") {
        return Ok(());
    }
    // A trained model starts with its own checksum.
    let telling = if extension == "bin" { 256 } else { u64::MAX };
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(telling).read_to_end(&mut bytes)?;
    let comment = match extension {
        "rs" => "//",
        "txt" | "toml" => "# ",
        _ => {
            hash.update(&bytes);
            return Ok(());
        }
    };
    let text = String::from_utf8_lossy(&bytes);
    let code = text.split("\n#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    let lines = code.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with(comment));
    hash.update(lines.collect::<Vec<_>>().join("\n").as_bytes());
    Ok(())
}
