//! Grouping near-copies into stories, by the sketches of their texts.

use coreflow_core::sketch::Sketch;
use hashbrown::HashMap;
use slab::Slab;

pub type StoryId = u32;

#[derive(Default)]
pub struct Stories {
    stories: Slab<Story>,
    /// The latest story with each band.
    bands: HashMap<u32, StoryId>,
}

struct Story {
    /// Of its first document. All others are compared with that one, so a story cannot drift.
    sketch: Sketch,
    documents: u32,
}

impl Stories {
    /// Counts a document in, and gives its story.
    pub(crate) fn add(&mut self, sketch: &Sketch) -> StoryId {
        let mut candidates = bands(sketch).filter_map(|band| self.bands.get(&band).copied());
        if let Some(story) =
            candidates.find(|&it| self.stories[it as usize].sketch.is_copy_of(sketch))
        {
            self.stories[story as usize].documents += 1;
            return story;
        }
        let story = self.stories.insert(Story { sketch: sketch.clone(), documents: 1 }) as StoryId;
        self.bands.extend(bands(sketch).map(|band| (band, story)));
        story
    }

    pub(crate) fn remove(&mut self, story: StoryId) {
        self.stories[story as usize].documents -= 1;
        if self.stories[story as usize].documents == 0 {
            for band in bands(&self.stories.remove(story as usize).sketch) {
                if self.bands.get(&band) == Some(&story) {
                    self.bands.remove(&band);
                }
            }
        }
    }

    pub(crate) fn limit(&self) -> usize {
        self.stories.capacity()
    }
}

fn bands(sketch: &Sketch) -> impl Iterator<Item = u32> {
    sketch.bands().map(|band| (band ^ band >> 31) as u32)
}
