"""Fits the sentence classifiers to the default embedding models, and writes their weights into the package.

Run it after changing their examples. The accuracy is that of four-fold cross-validation.
"""

import argparse
from itertools import product

import numpy as np

from benchmarks.harness import report
from search.embedding import classifiers, logistic
from search.embedding.classifiers import Classifier
from search.embedding.config import ModelSpec

FOLDS = 4


def _fit(classifier: Classifier, source: ModelSpec) -> np.ndarray:
    features, labels = classifier.example_features(source), classifier.examples(source)[1]
    guessed = np.empty_like(labels)
    for fold in range(FOLDS):
        held_out = np.arange(len(labels)) % FOLDS == fold
        weights = classifiers.fit(features[~held_out], labels[~held_out], source)
        guessed[held_out] = logistic.chances(features[held_out], weights).argmax(axis=1)
    print(f"{classifier.name}, with {source.name}")
    english = len(classifier.examples(ModelSpec(classifiers.SHIPPED[0]))[0])
    for name, part in (("in English", slice(english)), ("in other languages", slice(english, None))):
        if count := len(labels[part]):
            report(f"  accuracy on {count:,} {name}", f"{(guessed == labels)[part].mean():.3f}")
            either = (guessed > 0) == (labels > 0)
            report(f"    in telling `{classifier.labels[0]}` from the rest", f"{either[part].mean():.3f}")
    return classifiers.fit(features, labels, source)


def main() -> None:
    """Weights whose model and examples are unchanged are kept. Delete them to fit them again."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    stale = set(classifiers.FOLDER.glob("*.npy"))
    for classifier, model in product((classifiers.STATEMENTS, classifiers.REQUESTS), classifiers.SHIPPED):
        path = classifiers.FOLDER / classifier.file_name(ModelSpec(model))
        stale.discard(path)
        if not path.is_file():
            np.save(path, _fit(classifier, ModelSpec(model)))
    for path in stale:
        path.unlink()


if __name__ == "__main__":
    main()
