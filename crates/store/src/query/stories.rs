//! Grouping copies of one story by the sketches of their texts.

use hashbrown::HashMap;
use slab::Slab;

use coreflow_pipeline::sketch::Sketch;

/// Sketches are looked up by bands of this many bytes. Of texts with 80% in common, 98% share one.
const BAND_BYTES: usize = 4;
/// How many of the 32 bytes must agree. Texts with half their shingles in common seldom reach it.
const LEAST_EQUAL: usize = 21;

pub type StoryId = u32;

#[derive(Default)]
pub struct Stories {
    stories: Slab<Story>,
    /// The latest story with each band.
    bands: HashMap<u32, StoryId>,
}

struct Story {
    /// Of its first document. All others are compared with that one, so a story cannot drift.
    sketch: Option<Sketch>,
    documents: u32,
}

impl Stories {
    /// Counts a document in, and gives its story.
    pub fn add(&mut self, sketch: Option<Sketch>) -> StoryId {
        if let Some(story) = sketch.and_then(|sketch| self.find(&sketch)) {
            self.stories[story as usize].documents += 1;
            return story;
        }
        let story = self.stories.insert(Story { sketch, documents: 1 }) as StoryId;
        self.bands.extend(sketch.iter().flat_map(bands).map(|band| (band, story)));
        story
    }

    pub fn remove(&mut self, story: StoryId) {
        self.stories[story as usize].documents -= 1;
        if self.stories[story as usize].documents == 0 {
            for band in self.stories.remove(story as usize).sketch.iter().flat_map(bands) {
                if self.bands.get(&band) == Some(&story) {
                    self.bands.remove(&band);
                }
            }
        }
    }

    /// How many distinct ones these are.
    pub fn count(&self, stories: impl Iterator<Item = StoryId>) -> u32 {
        let mut seen = vec![0_u64; self.stories.capacity().div_ceil(64)];
        let is_new = |story: &StoryId| {
            let (word, bit) = (&mut seen[*story as usize / 64], 1 << (story % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        stories.filter(is_new).count() as u32
    }

    pub fn has_copies(&self, story: StoryId) -> bool {
        self.stories[story as usize].documents > 1
    }

    fn find(&self, sketch: &Sketch) -> Option<StoryId> {
        let mut candidates = bands(sketch).filter_map(|band| self.bands.get(&band).copied());
        candidates.find(|&story| {
            let other = self.stories[story as usize].sketch.iter().flatten();
            other.zip(sketch).filter(|(one, other)| one == other).count() >= LEAST_EQUAL
        })
    }
}

fn bands(sketch: &Sketch) -> impl Iterator<Item = u32> {
    sketch.as_chunks::<BAND_BYTES>().0.iter().map(|band| u32::from_le_bytes(*band))
}
