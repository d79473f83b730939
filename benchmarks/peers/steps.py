"""The scikit-learn estimators that the peers' pipelines are made of. Only those in use are imported."""

import importlib
from typing import Any

_TFIDF = "feature_extraction.text.TfidfVectorizer"
_COUNTS = "feature_extraction.text.CountVectorizer"
_PRUNED = {"max_df": 0.5, "min_df": 5, "stop_words": "english"}


def page_texts(pages: list[str]) -> list[str]:
    from selectolax.lexbor import LexborHTMLParser

    return [LexborHTMLParser(page).css("body")[0].text(separator=" ") for page in pages]


STEPS: dict[str, tuple[str, dict[str, Any]]] = {
    "html": ("preprocessing.FunctionTransformer", {"func": page_texts}),
    "default": (_TFIDF, {}),
    "log": (_TFIDF, {"sublinear_tf": True}),
    "strong": (_TFIDF, {"sublinear_tf": True, "ngram_range": (1, 2), "min_df": 2}),
    "chars": (_TFIDF, {"sublinear_tf": True, "analyzer": "char_wb", "ngram_range": (1, 4), "min_df": 2}),
    "pruned": (_TFIDF, _PRUNED),
    "counts": (_COUNTS, {}),
    "pruned-counts": (_COUNTS, _PRUNED),
    "lsi": ("decomposition.TruncatedSVD", {"n_components": 100}),
    "lda": ("decomposition.LatentDirichletAllocation", {"n_components": 20, "n_jobs": -1}),
    "unit": ("preprocessing.Normalizer", {}),
    "svm": ("svm.LinearSVC", {}),
    "logistic": ("linear_model.LogisticRegression", {"C": 10}),
    "nb": ("naive_bayes.MultinomialNB", {}),
    "complement-nb": ("naive_bayes.ComplementNB", {}),
    "centroid": ("neighbors.NearestCentroid", {}),
    "knn": ("neighbors.KNeighborsClassifier", {"n_neighbors": 15, "metric": "cosine", "weights": "distance"}),
    "rbf": ("svm.SVC", {"kernel": "rbf"}),
    "poly": ("svm.SVC", {"kernel": "poly", "degree": 2, "coef0": 1}),
    "kmeans": ("cluster.KMeans", {"n_init": 1}),
    "bisect": ("cluster.BisectingKMeans", {}),
    "ward": ("cluster.AgglomerativeClustering", {}),
    "spectral": ("cluster.SpectralClustering", {"affinity": "nearest_neighbors", "n_neighbors": 25}),
}


def estimator(name: str) -> Any:
    if name == "one-vs-rest":
        from sklearn.multiclass import OneVsRestClassifier

        return OneVsRestClassifier(estimator("svm"))
    path, parameters = STEPS[name]
    module, _, kind = path.rpartition(".")
    made = getattr(importlib.import_module(f"sklearn.{module}"), kind)(**parameters)
    return made.set_params(random_state=0) if hasattr(made, "random_state") else made


def pipeline(names: list[str]) -> Any:
    from sklearn.pipeline import Pipeline

    return Pipeline([(name, estimator(name)) for name in names])
