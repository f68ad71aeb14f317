"""Write sklearn.json, the values that the library's tests compare with. Made with scikit-learn 1.9.1."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC

COLUMNS = 5

Array = npt.NDArray[Any]
Values = Iterator[tuple[str, Any]]


def scaling(train: Array, test: Array) -> Values:
    yield "minmax", MinMaxScaler().fit(train).transform(test[:8])
    yield "zscore", StandardScaler().fit(train).transform(test[:8])


def scores(truth: Array, predicted: Array) -> Values:
    yield "predicted", predicted
    yield "confusion", metrics.confusion_matrix(truth, predicted)
    yield "accuracy", metrics.accuracy_score(truth, predicted)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, predicted, zero_division=0)
    others = metrics.multilabel_confusion_matrix(truth, predicted)[:, 0]
    per_class = np.column_stack([precision, recall, f1, others[:, 0] / others.sum(axis=1)])
    yield "class scores", per_class
    yield "macro scores", per_class.mean(axis=0)
    yield "purity", metrics.cluster.contingency_matrix(truth, predicted).max(axis=0).sum() / len(truth)
    yield "ari", metrics.adjusted_rand_score(truth, predicted)
    yield "nmi", metrics.normalized_mutual_info_score(truth, predicted)
    (_, wrong), (missed, right) = metrics.pair_confusion_matrix(truth, predicted)
    yield "pairwise", [right / (right + wrong), right / (right + missed), 2 * right / (2 * right + wrong + missed)]


def classifiers(train: Array, labels: Array, test: Array, folds: Array) -> Values:
    yield "f scores", f_classif(train, labels)[0]
    yield "naive bayes", GaussianNB().fit(train, labels).predict(test)
    svm = LinearSVC(dual=False, tol=1e-12, max_iter=100_000).fit(train, labels)
    yield "svm planes", np.column_stack([svm.coef_, svm.intercept_])
    yield "svm", svm.predict(test)
    for metric in ["euclidean", "manhattan", "cosine"]:
        model = KNeighborsClassifier(5, algorithm="brute", metric=metric).fit(train, labels)
        distances, rows = model.kneighbors(test[:8])
        yield f"{metric} distances", distances
        yield f"{metric} rows", rows
    # Two classes and an odd k leave no tied vote, which scikit-learn breaks by label.
    yield "knn of class 3", KNeighborsClassifier(5).fit(train, labels == 3).predict(test).astype(int)
    pipeline = make_pipeline(SelectKBest(f_classif, k=3), StandardScaler(), KNeighborsClassifier(1))
    yield "folds", folds
    yield "cross-validation", cross_val_predict(pipeline, train, labels, cv=PredefinedSplit(folds))


def clusters(train: Array, labels: Array, weights: Array) -> Values:
    yield "weights", weights
    for name, weight in [("lloyd", None), ("weighted lloyd", weights)]:
        fit = KMeans(4, init=train[:4], n_init=1, tol=0).fit(train, sample_weight=weight)
        yield f"{name} centers", fit.cluster_centers_
        yield f"{name} labels", fit.labels_
        yield f"{name} inertia", fit.inertia_
    each = metrics.silhouette_samples(train, labels)
    yield "silhouette", each.mean()
    yield "silhouette by label", [each[labels == label].mean() for label in np.unique(labels)]


def everything() -> Values:
    random = np.random.default_rng(1)
    classes = random.choice(3, 160, p=[0.5, 0.3, 0.2])
    means = random.normal(size=(3, COLUMNS))
    x = ((means[classes] + random.normal(size=(160, COLUMNS))) * [1, 2, 0.5, 1, 3] + 1).round(3)
    train, test, labels = x[:100], x[100:], np.array([3, 7, 20])[classes[:100]]
    yield from [("train", train), ("test", test), ("labels", labels)]
    yield from scaling(train, test)
    # Class 20 is never predicted, and 9 is never true.
    predicted = np.where((random.random(100) < 0.7) & (labels != 20), labels, random.choice([3, 7, 9], 100))
    yield from scores(labels, predicted)
    yield from classifiers(train, labels, test, np.arange(100) % 4)
    yield from clusters(train, labels, random.uniform(0.1, 5, 100).round(2))


def main() -> None:
    lines = [f"{json.dumps(name)}: {json.dumps(np.ravel(values).tolist())}" for name, values in everything()]
    Path(__file__).with_name("sklearn.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
