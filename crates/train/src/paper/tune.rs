//! Fitting α, β, δ and the classifier's threshold to gold chains.
//!
//! One setting moves at a time over its grid, until none gains. Each trial clusters to the end,
//! which gives the scores of every δ at once.

use std::collections::BTreeMap;
use std::sync::Arc;

use coreflow_eval::{Labelled, Labels, score_entities};
use coreflow_paper::{
    Clustering, ContextMapping, MergeRules, NameMatches, NameMatching, NameSimilarity, Paper,
    PaperChain, Prior, Settings,
};
use hashbrown::HashMap;

const ALPHAS: &[f64] = &[0.02, 0.05, 0.08, 0.12, 0.16, 0.2, 0.25, 0.3];
const PROBABILITIES: &[f64] = &[0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98];
const BETAS: &[f64] = &[0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0];
/// δ is tried at each multiple of one over this, up to the greatest distance.
const DELTA_STEPS: f64 = 50.0;
const NO_STOP: f64 = 1.18;

/// A setting that is tried at each value of a grid.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Parameter {
    Alpha,
    MinProbability,
    Beta,
}

impl Parameter {
    const ALL: [Self; 3] = [Self::Alpha, Self::MinProbability, Self::Beta];

    fn matters_to(self, settings: &Settings) -> bool {
        match self {
            Self::Alpha => settings.names != NameMatching::None,
            Self::MinProbability => settings.names == NameMatching::Classifier,
            Self::Beta => settings.context != ContextMapping::None,
        }
    }

    fn grid(self) -> &'static [f64] {
        match self {
            Self::Alpha => ALPHAS,
            Self::MinProbability => PROBABILITIES,
            Self::Beta => BETAS,
        }
    }

    fn within(self, settings: &mut Settings) -> &mut f64 {
        match self {
            Self::Alpha => &mut settings.alpha,
            Self::MinProbability => &mut settings.min_probability,
            Self::Beta => &mut settings.beta,
        }
    }
}

/// One corpus's development chains.
pub struct DevelopmentSet {
    /// Each with its gold entity. A chain that the method cannot read stays alone.
    chains: Vec<(Option<Arc<PaperChain>>, Labelled)>,
    /// The pairs of names that match under the loosest settings.
    pairs: Vec<([u64; 2], NameSimilarity)>,
    counted_prior: Option<Prior>,
}

/// Settings and their F1 scores, as means over the samples.
#[derive(Clone)]
pub struct Trial {
    pub settings: Settings,
    pub b3: f64,
    pub b3_target: f64,
}

impl Trial {
    /// What tuning maximises.
    pub fn objective(&self) -> f64 {
        (self.b3 + self.b3_target) / 2.0
    }
}

impl DevelopmentSet {
    pub fn new(
        chains: Vec<(Option<Arc<PaperChain>>, Labelled)>,
        paper: &Paper,
        exact: bool,
    ) -> Self {
        let read = || chains.iter().filter_map(|(chain, _)| chain.as_deref());
        let names: BTreeMap<_, _> = read().map(|chain| (chain.name.id, &chain.name)).collect();
        let names: Vec<_> = names.into_values().collect();
        let loosest = Settings {
            alpha: paper.settings.alpha.max(ALPHAS[ALPHAS.len() - 1]),
            min_probability: paper.settings.min_probability.min(PROBABILITIES[0]),
            ..paper.settings.clone()
        };
        let mut pairs = Vec::new();
        for (place, name) in names.iter().enumerate() {
            for other in names[..place].iter().filter(|other| other.kind == name.kind) {
                let similarity = paper.matcher.compare(name, other);
                pairs.extend(
                    similarity.matches(&loosest).then_some(([name.id, other.id], similarity)),
                );
            }
        }
        let counted_prior =
            exact.then(|| Prior::counted_on(read().flat_map(|chain| &chain.context)));
        Self { chains, pairs, counted_prior }
    }

    fn cluster(&self, settings: &Settings, frozen_prior: &Prior) -> Clustering {
        let mut matches = NameMatches::default();
        let matching = self.pairs.iter().filter(|(_, similarity)| similarity.matches(settings));
        matching.for_each(|(names, _)| matches.add(*names));
        let prior = self.counted_prior.as_ref().unwrap_or(frozen_prior);
        let mut clustering = Clustering::default();
        for chain in self.chains.iter().filter_map(|(chain, _)| chain.as_ref()) {
            clustering.insert(chain.id, chain.leaf(prior, settings.beta));
        }
        clustering.update(&matches, MergeRules { delta: NO_STOP, ..settings.rules() });
        clustering
    }

    /// B³ and B³target.
    fn score(&self, clustering: &Clustering, delta: f64) -> [f64; 2] {
        let label_of: HashMap<u64, u64> = clustering.labels(delta).into_iter().collect();
        let mut numbers = Labels::default();
        let labelled = self.chains.iter().enumerate().map(|(place, (chain, gold))| {
            let cluster = chain.as_ref().map(|chain| label_of[&chain.id]).ok_or(place);
            Labelled { found: numbers.number(cluster), ..*gold }
        });
        let scores = score_entities(&labelled.collect::<Vec<_>>(), 1.0);
        [scores.b3.f1, scores.b3_target.f1]
    }
}

/// Starts from the method's own settings, and gives the best trial. `report` sees each one.
pub fn tune(
    paper: &Paper,
    samples: &[DevelopmentSet],
    kept: &[Parameter],
    mut report: impl FnMut(&Trial),
) -> Trial {
    let is_free =
        |parameter: &Parameter| parameter.matters_to(&paper.settings) && !kept.contains(parameter);
    let mut tried = Vec::new();
    let mut attempt = |settings: Settings| {
        let point = [settings.alpha, settings.min_probability, settings.beta];
        (!tried.contains(&point)).then(|| {
            tried.push(point);
            let trial = with_best_delta(settings, samples, &paper.frozen_prior);
            report(&trial);
            trial
        })
    };
    let mut best = attempt(paper.settings.clone()).expect("nothing has been tried");
    loop {
        let before = best.objective();
        for parameter in Parameter::ALL.into_iter().filter(is_free) {
            for &value in parameter.grid() {
                let mut settings = best.settings.clone();
                *parameter.within(&mut settings) = value;
                best = attempt(settings)
                    .filter(|trial| trial.objective() > best.objective())
                    .unwrap_or(best);
            }
        }
        if best.objective() == before {
            return best;
        }
    }
}

fn with_best_delta(settings: Settings, samples: &[DevelopmentSet], frozen_prior: &Prior) -> Trial {
    let clusterings: Vec<_> =
        samples.iter().map(|sample| sample.cluster(&settings, frozen_prior)).collect();
    let trial = |delta: f64| {
        let scores =
            samples.iter().zip(&clusterings).map(|(sample, made)| sample.score(made, delta));
        let sums = scores.fold([0.0; 2], |sums, scores| [sums[0] + scores[0], sums[1] + scores[1]]);
        let [b3, b3_target] = sums.map(|sum| sum / samples.len() as f64);
        Trial { settings: Settings { delta, ..settings.clone() }, b3, b3_target }
    };
    // A δ that stops no merge is the last worth trying.
    let farthest = clusterings.iter().flat_map(Clustering::distances).fold(0.0, f64::max);
    let steps = if farthest > 0.0 { (farthest * DELTA_STEPS) as u32 + 1 } else { 0 };
    let trials = (1..=steps).map(|step| trial(f64::from(step) / DELTA_STEPS));
    let better =
        |best: Trial, next: Trial| if next.objective() > best.objective() { next } else { best };
    trials.fold(trial(settings.delta), better)
}
