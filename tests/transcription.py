"""Fukui, Stenger and Yamaguchi's equations as printed, in float64, sharing no code with the package.

The tests hold the fast path to it, and the benchmark times against it. Vectors are rows. Where the paper is
silent: eigenvalues under one relative tolerance are dropped before any are chosen, t is at most both ranks,
zero vectors are skipped, and a lone object keeps its whole subspace.
"""

import numpy as np

TOLERANCE = 1e-7


def usable(vectors):
    vectors = np.asarray(vectors, np.float64)
    return vectors[np.linalg.norm(vectors, axis=1) > 0]


def eigen(matrix):
    """The eigenvalues that are not null, descending, and their eigenvectors as rows."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > TOLERANCE * values.max()
    return values[kept][::-1], vectors.T[kept][::-1]


def pca(vectors, dim):
    _, singular, axes = np.linalg.svd(vectors, full_matrices=False)
    return axes[singular**2 > TOLERANCE * singular[0] ** 2][:dim]


def gaussian(x, y, sigma2):
    """Equation 2."""
    distances = (x**2).sum(axis=1)[:, None] + (y**2).sum(axis=1) - 2 * x @ y.T
    return np.exp(-distances / sigma2)


def kernel_pca(gram, dim=None):
    """Equations 4 and 7: eigenvectors scaled so that λ (a · a) = 1."""
    values, vectors = eigen(gram)
    return (vectors / np.sqrt(values)[:, None])[:dim]


def similarity(overlap, t):
    """Equation 1 and step 3, from the inner products Ψi · Φk."""
    t = min(t, *overlap.shape)
    return np.linalg.eigvalsh(overlap @ overlap.T)[::-1][:t].mean()


class Transcription:
    def __init__(self, classes, method, *, sigma2=None, class_dim=None, difference_dim=None, reference_dim):
        self.method, self.sigma2 = method, sigma2
        self.classes = [usable(views) for views in classes]
        smallest = (
            slice(None) if len(classes) == 1 or difference_dim is None else slice(-difference_dim, None)
        )
        if method == "kmsm":
            self.references = [kernel_pca(gaussian(x, x, sigma2), reference_dim) for x in self.classes]
            return
        if method == "cmsm":
            bases = [pca(x, class_dim) for x in self.classes]
            self.difference = eigen(sum(basis.T @ basis for basis in bases))[1][smallest]  # section 2.2
        if method == "kcmsm":
            self.training = np.vstack(self.classes)
            e = self.class_bases(class_dim)
            d = e @ gaussian(self.training, self.training, sigma2) @ e.T  # equations 8 to 11
            self.difference = kernel_pca(d)[smallest] @ e  # equation 13
        self.references = [pca(self.project(x), reference_dim) for x in self.classes]

    def class_bases(self, class_dim):
        """Equations 3 and 6: every class's basis vectors, as weights on all the mapped training patterns."""
        rows, start = [], 0
        for x in self.classes:
            a = kernel_pca(gaussian(x, x, self.sigma2), class_dim)
            rows.append(np.pad(a, ((0, 0), (start, len(self.training) - start - len(x)))))
            start += len(x)
        return np.vstack(rows)

    def project(self, x):
        if self.method == "kcmsm":
            return gaussian(x, self.training, self.sigma2) @ self.difference.T  # equation 15
        return x @ self.difference.T if self.method == "cmsm" else x

    def similarities(self, vectors, input_dim, n_angles):
        x = usable(vectors)
        if not len(x):
            return np.zeros(len(self.classes))
        if self.method == "kmsm":
            b = kernel_pca(gaussian(x, x, self.sigma2), input_dim)
            pairs = zip(self.references, self.classes, strict=True)
            overlaps = [a @ gaussian(views, x, self.sigma2) @ b.T for a, views in pairs]
        else:
            basis = pca(self.project(x), input_dim)
            overlaps = [reference @ basis.T for reference in self.references]
        return np.array([similarity(overlap, n_angles) for overlap in overlaps])
