//! What the documents say of each chain, read when a question first needs it.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use coreflow_core::document::Document;
use coreflow_core::text::sentences;
use coreflow_lexicon::Lexicon;
use coreflow_profile::{Reader, Statement};
use coreflow_table::{At, EntityId, Snapshot, Texts};
use hashbrown::HashMap;

use crate::latin::MATCHER;
use crate::passage::surroundings;

/// Some 30 MB. A full cache starts afresh.
const MOST_CHAINS: usize = 1 << 16;
const WAITING_DOCUMENTS: usize = 256;

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    Lexicon::open(&Default::default(), "".as_ref()).expect("the built-in lexicon needs no file")
});

/// A slot's document never changes, so the catalogs of all epochs share one.
#[derive(Clone, Default)]
pub(crate) struct Statements(Arc<Mutex<HashMap<At, Arc<Said>>>>);

#[derive(Default)]
pub(crate) struct Said {
    /// An organisation is its chain's index in the document's record, as its entity may change.
    statements: Vec<Statement<usize>>,
    /// That of each mention which a statement is about.
    sentences: Vec<(Range<usize>, Box<str>)>,
}

impl Statements {
    /// Of some chains of one document.
    pub fn of(&self, texts: &dyn Texts, table: &Snapshot, chains: &[At]) -> Result<Vec<Arc<Said>>> {
        let cached = chains.iter().map(|chain| self.lock().get(chain).cloned()).collect();
        if let Some(cached) = cached {
            return Ok(cached);
        }
        let Some(document) = texts.document(chains[0].slot())? else {
            return Ok(vec![Arc::default(); chains.len()]);
        };
        let (said, mut cache) = (read(table, &document, chains), self.lock());
        if cache.len() >= MOST_CHAINS {
            cache.clear();
        }
        cache.extend(chains.iter().copied().zip(said.clone()));
        Ok(said)
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<At, Arc<Said>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Of many chains, on all cores and without the cache.
pub(crate) fn read_all(
    texts: &dyn Texts,
    table: &Snapshot,
    mut chains: Vec<At>,
) -> Result<HashMap<At, Arc<Said>>> {
    chains.sort_unstable();
    let all = Mutex::new(HashMap::with_capacity(chains.len()));
    let (send, documents) = crossbeam_channel::bounded::<(Document, &[At])>(WAITING_DOCUMENTS);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            let (documents, all) = (documents.clone(), &all);
            scope.spawn(move || {
                for (document, own) in documents {
                    let said = own.iter().copied().zip(read(table, &document, own));
                    all.lock().unwrap_or_else(PoisonError::into_inner).extend(said);
                }
            });
        }
        drop(documents);
        let send = send;
        for own in chains.chunk_by(|one, other| one.slot() == other.slot()) {
            // It fails only if the readers have panicked, which the scope passes on.
            _ = texts.document(own[0].slot())?.map(|it| send.send((it, own)).is_ok());
        }
        anyhow::Ok(())
    })?;
    Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn read(table: &Snapshot, document: &Document, chains: &[At]) -> Vec<Arc<Said>> {
    let (record, text) = (table.record(chains[0]), &*document.text);
    let all = document.chains.as_deref().unwrap_or_default();
    let by_id: HashMap<_, _> = all.iter().map(|chain| (&*chain.id, chain)).collect();
    let indices: HashMap<_, _> =
        (0..record.names.len()).map(|it| (record.chain_id(it), it)).collect();
    let index_of = |&body: &usize| indices.get(&*all[body].id).copied();
    let reader = Reader::new(document, &MATCHER, &LEXICON);
    // The text is split only as far as a statement needs.
    let (mut unsplit, mut ranges) = (sentences(text).peekable(), Vec::new());
    let read = |&at: &At| {
        let chain = by_id.get(record.chain_id(at.index()));
        let found = chain.map(|chain| reader.statements(chain)).unwrap_or_default();
        let mut mentions = Vec::from_iter(found.iter().map(|it| it.mention.clone()));
        mentions.sort_unstable_by_key(|mention| mention.start);
        mentions.dedup();
        let end = mentions.iter().map(|mention| mention.end).max().unwrap_or(0);
        ranges.extend(std::iter::from_fn(|| unsplit.next_if(|it| it.start < end)));
        let quote = |mention: Range<usize>| {
            let [_, shown] = surroundings(text, &ranges, &mention);
            (mention, text[shown].trim().into())
        };
        Arc::new(Said {
            statements: found.iter().filter_map(|it| it.with_body(index_of)).collect(),
            sentences: mentions.into_iter().map(quote).collect(),
        })
    };
    chains.iter().map(read).collect()
}

impl Said {
    /// With each organisation's present entity.
    pub fn statements(&self, table: &Snapshot, chain: At) -> Vec<Statement<EntityId>> {
        let entity = |&index: &usize| table.row(At::new(chain.slot(), index)).entity();
        self.statements.iter().filter_map(|statement| statement.with_body(entity)).collect()
    }

    pub fn sentence(&self, mention: &Range<usize>) -> &str {
        self.sentences.iter().find(|(own, _)| own == mention).map_or("", |(_, sentence)| sentence)
    }
}
