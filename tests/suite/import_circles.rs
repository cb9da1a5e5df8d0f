//! No source file depends, through other files, on itself. Cargo sees to that between crates.
//!
//! A file depends on the file that defines an item which it names. `mod` lines, `pub use` lines and
//! unit tests are no dependencies, so a module may declare and re-export its parts freely.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

/// The segments of a path, such as `super::words::split`.
type Segments = Vec<String>;
/// For each file, the files that it depends on, each with one item that it takes from there.
type Graph = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Default)]
struct Module {
    file: String,
    /// What each name in a `use` line stands for.
    imports: BTreeMap<String, Segments>,
    named: Vec<Segments>,
    /// The modules that are written out within this one.
    inline: Vec<(String, TokenStream)>,
}

fn is(token: Option<&TokenTree>, text: &str) -> bool {
    token.is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text)
}

impl Module {
    fn read(&mut self, stream: TokenStream) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let back = |steps| tokens.get(at.checked_sub(steps)?);
            match token {
                TokenTree::Group(group) if is(back(2), "mod") => {
                    self.inline.push((tokens[at - 1].to_string(), group.stream()));
                }
                TokenTree::Group(group) => self.read(group.stream()),
                TokenTree::Ident(_) if is(back(1), "mod") => {}
                TokenTree::Ident(word) if word == "use" && !is(tokens.get(at + 1), "<") => {
                    let line = tokens[at + 1..].split(|end| is(Some(end), ";")).next().unwrap();
                    self.read_use(line, &[], is(back(1), "pub") || is(back(2), "pub"));
                    at += line.len();
                }
                TokenTree::Ident(word) if !is(back(1), ".") || is(back(2), ".") => {
                    let mut path = vec![word.to_string()];
                    while let [one, two, TokenTree::Ident(next), ..] = &tokens[at + 1..]
                        && is(Some(one), ":")
                        && is(Some(two), ":")
                    {
                        path.push(next.to_string());
                        at += 3;
                    }
                    self.named.push(path);
                }
                _ => {}
            }
            at += 1;
        }
    }

    fn read_use(&mut self, tokens: &[TokenTree], prefix: &[String], is_export: bool) {
        let (mut path, mut name) = (prefix.to_vec(), None);
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(word) if word == "as" => {
                    name = Some(tokens[at + 1].to_string());
                    break;
                }
                TokenTree::Ident(word) if word == "self" && !path.is_empty() => {}
                TokenTree::Ident(word) => path.push(word.to_string()),
                TokenTree::Group(group) => {
                    let inner: Vec<_> = group.stream().into_iter().collect();
                    let branches = inner.split(|token| is(Some(token), ","));
                    for branch in branches.filter(|branch| !branch.is_empty()) {
                        self.read_use(branch, &path, is_export);
                    }
                    return;
                }
                _ if is(Some(token), "*") => path.push("*".to_owned()),
                _ => {}
            }
        }
        if !is_export {
            self.named.push(path.clone());
        }
        self.imports.insert(name.unwrap_or_else(|| path.last().unwrap().clone()), path);
    }
}

/// The modules of one crate, by their path from its root.
#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

/// A module, and an item that it defines or else the module itself.
type Target = (Segments, Option<String>);

impl Crate {
    fn add(&mut self, file: &str, source: &str) {
        let stem = file.trim_end_matches(".rs").trim_end_matches("/mod");
        let path = stem.split('/').filter(|_| stem != "lib").map(str::to_owned).collect();
        self.add_module(
            file,
            path,
            source.parse().unwrap_or_else(|error| panic!("{file}: {error}")),
        );
    }

    fn add_module(&mut self, file: &str, path: Segments, tokens: TokenStream) {
        let mut module = Module { file: file.to_owned(), ..Module::default() };
        module.read(tokens);
        for (name, tokens) in module.inline.drain(..).filter(|(name, _)| name != "tests") {
            self.add_module(file, [&path[..], &[name]].concat(), tokens);
        }
        self.0.insert(path, module);
    }

    /// `None` for what other crates define.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Target> {
        let mut here = from.to_vec();
        for (at, segment) in path.iter().enumerate() {
            let child = [&here[..], std::slice::from_ref(segment)].concat();
            let import = self.0.get(&here)?.imports.get(segment);
            match segment.as_str() {
                "crate" => here.clear(),
                "super" => _ = here.pop(),
                "self" => {}
                // A function may be exported under the name of its own module.
                _ if self.0.contains_key(&child) && (at + 1 < path.len() || import.is_none()) => {
                    here = child;
                }
                _ => match import {
                    Some(import) if import[0] == *segment && !self.0.contains_key(&child) => {
                        return None;
                    }
                    Some(import) => match self.resolve(&here, import)? {
                        (module, None) => here = module,
                        item => return Some(item),
                    },
                    None => return (at > 0).then(|| (here, Some(segment.clone()))),
                },
            }
        }
        Some((here, None))
    }

    fn graph(&self) -> Graph {
        let mut graph = Graph::new();
        for (from, module) in &self.0 {
            let targets = module.named.iter().filter_map(|path| self.resolve(from, path));
            let files =
                targets.filter_map(|(target, item)| Some((self.0[&target].file.clone(), item?)));
            let others = files.filter(|(file, _)| *file != module.file);
            graph.entry(module.file.clone()).or_default().extend(others);
        }
        graph
    }

    /// The shortest circle through each file that is on one, unless an earlier circle has the file.
    fn circles(&self) -> Vec<String> {
        let (graph, mut shown, mut circles) = (self.graph(), BTreeSet::new(), Vec::new());
        for start in graph.keys() {
            let Some(circle) = shortest_circle(&graph, start).filter(|_| !shown.contains(start))
            else {
                continue;
            };
            let step = |pair: &[&String]| format!(" → {} ({})", pair[1], graph[pair[0]][pair[1]]);
            circles.push(start.clone() + &circle.windows(2).map(step).collect::<String>());
            shown.extend(circle);
        }
        circles
    }
}

fn shortest_circle<'a>(graph: &'a Graph, start: &'a String) -> Option<Vec<&'a String>> {
    let (mut walks, mut reached) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(walk) = walks.pop_front() {
        for next in graph[*walk.last()?].keys().filter(|next| reached.insert(*next)) {
            let longer = [&walk[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            walks.push_back(longer);
        }
    }
    None
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path())
}

#[test]
fn no_file_is_on_an_import_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut circles, mut files) = (Vec::new(), 0);
    for package in entries(&root.join("crates")).chain([root.to_owned()]) {
        let (sources, mut modules) = (package.join("src"), Crate::default());
        let mut paths = vec![sources.clone()];
        while let Some(path) = paths.pop() {
            paths.extend(entries(&path));
            if path.extension().is_some_and(|extension| extension == "rs") {
                let file =
                    path.strip_prefix(&sources).unwrap().to_string_lossy().replace('\\', "/");
                modules.add(&file, &std::fs::read_to_string(&path).unwrap());
            }
        }
        files += modules.0.len();
        let folder = sources.strip_prefix(root).unwrap().display();
        circles.extend(modules.circles().iter().map(|circle| format!("{folder}: {circle}")));
    }
    assert!(files > 100, "only {files} source files were found");
    assert!(circles.is_empty(), "import circles:\n{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_re_exports_and_inline_paths() {
    let circles = |low: &str| {
        let mut modules = Crate::default();
        modules.add("lib.rs", "mod high; mod low;");
        modules.add("high/mod.rs", "mod top; pub use top::{Top as Peak};");
        modules.add("high/top.rs", "use crate::low::{self}; pub struct Top(low::Low);");
        modules.add("low.rs", low);
        modules.circles()
    };
    assert!(
        circles("pub struct Low; /* super::high::Peak */ mod tests { use crate::high::Peak; }")
            .is_empty()
    );
    assert_eq!(
        circles("pub struct Low(Box<super::high::Peak>);"),
        ["high/top.rs → low.rs (Low) → high/top.rs (Top)"]
    );
}
