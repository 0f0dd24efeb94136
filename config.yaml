# Every value below is the default. docs/configuration.md has more on each.
# Override for one run with:  snakemake --config shingles=[6,12] "mapp={time_width: 1/M}"

# How versions are found.
#   alignment   aligns the harmony in any key; the best answer, and it can say "no version"
#   structure   goes only by how a piece resembles itself; also finds its form
#   mapp        the paper's method; also finds its boundaries
#   se, snl, hierarchy, subhierarchy, signature   the other baselines; slow beyond a few hundred pieces
#   histogram   the trivial baseline: summed chroma, in the best key
#   NAME        your own, in methods/NAME.py; its parameters go under a top-level key NAME
methods: [alignment, histogram, mapp, structure]

# Hierarchies are built for every combination of these two. Boundaries, genre and the report's
# pictures use the largest of each.
shingles: [12] # steps compared at once; the paper uses 6 and 12
thresholds: [0.05] # the largest cosine distance that is a match; raise it for performances

neighbours: 20 # listed for each piece in neighbours.csv
mutual_k: 1 # two pieces match when each is among the other's k nearest
skip_unreadable: false # true goes on without bad files, and lists them in the report

# What a step is in audio and performed MIDI that come with no `beats` file.
reading:
  steps: frames # or beats, which are then estimated
  frame_seconds: 0.5
  feature_rate: 0.0 # frames per second of feature tables; 0 takes each frame as a step

snl:
  normalisation: length # or last, range (the authors' code), chebyshev
  alpha: 1.0 # the length of the time axis

mapp:
  centre: midpoint # or start
  time_width: 0.0925 # gives the paper's table; its text says 1/M. Also 0.1*L/M, for length L
  length_width: 1.0 # in shingles; also 0.1*L
  kernel: gaussian # or laplace, epanechnikov
  weight: shorter # equation 5; or longer, flat, early, late
  length_bounds: [0.0, 80.0] # longer repeats do not count
  time_bounds: [0.0, 1.0] # the part of the piece that counts
  resolution: 200

alignment:
  pairs: 40000 # all pairs are aligned up to this many (283 pieces); beyond, about this many
  window_candidates: 20 # and at least this many for each piece, by a rough alignment
  harmony_candidates: 8
  structure_candidates: 2
  max_distance: 0.78 # versions are at most this far apart; lower it for fewer false alarms

# Methods se and snl.
diagram_distance:
  metric: wasserstein # or bottleneck
  order: 1.0
  ground_norm: manhattan # or euclidean, chebyshev
  time_weight: 100.0 # stretches the time axis of SNL diagrams
  unmatched_weight: 1.0 # the share of its length that an unmatched repeat pays; 0.1 is faster

# A beat counts as half a second here.
signature:
  shingle_seconds: 3.0
  scale_seconds: [2.5, 5.0, 10.0, 20.0]
  tolerance: 1.0 # the distance allowed for each cell of a diagonal run
  outlier_share: 0.1 # the share of cells that may be at the largest distance
  overlap: 0.6 # the share by which two listed repeats may overlap

# The paper's boundaries, at the minima of MaPP's column sums.
novelty:
  time_width: 4/M
  resolution: 200
  prominence: 0.01 # raise it for fewer boundaries
  outlier_level: 0.25 # a minimum below this share of the mean is a novel stretch
  shortest_novel: 8 # steps

# Runs where pieces.csv has two genres or more.
genre:
  folds: 5
  split: grouped # keeps versions of a work together; ordinary does not, and flatters
  balance: true # weigh every genre the same in training
  clusters: null # for k-means; null is the number of genres
  seed: 0

# Settings for one collection, on top of the above.
#   collections:
#     recordings: {thresholds: [0.2], reading: {frame_seconds: 0.25}}
collections: {}

genre_across: [] # classify several collections as one, such as [[mazurkas, irb]]
versions_across: [] # search an archive for each new piece, such as [[new, archive]]
pieces_per_job: 500 # the size of a shard; it never affects results
mirrors: {} # other addresses for the downloads of `snakemake paper`, by collection
user: {} # free for your own rules, as config["user"]
