"""Model-written answers to the benchmark's lesson, beyond those that the course declares.

The detector is told the course's own forms, so honest students must also share some that it is not.
Each is a function's body, with `;` between its statements.
"""

FURTHER_FORMS = {
    "sigmoid_slope": [
        "u = 1 + sp.exp(-z); return -sp.exp(-z), -1 / u**2, p * (1 - p)",
        "e = sp.exp(-z); return -e, -(p**2), p - p**2",
        "a = -1 / sp.exp(z); b = -((1 + sp.exp(-z)) ** -2); return a, b, a * b",
    ],
    "sigmoid": [
        "out = np.empty(np.shape(z)); pos = z >= 0; out[pos] = 1 / (1 + np.exp(-z[pos])); "
        "e = np.exp(z[~pos]); out[~pos] = e / (1 + e); return out",
        "return np.where(z >= 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))",
        "return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))",
    ],
    "loss_from_logit": [
        "p = 1 / (1 + sp.exp(-z)); a = -sp.log(p); b = -sp.log(1 - p); "
        "return a, b, y * a + (1 - y) * b",
        "a = sp.log(1 + sp.exp(-z)); return a, z + a, a + (1 - y) * z",
    ],
    "bce_with_logits": [
        "return np.maximum(z, 0) - z * y + np.log1p(np.exp(-np.abs(z)))",
        "return y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)",
        "m = np.maximum(0, z); return m + np.log(np.exp(-m) + np.exp(z - m)) - y * z",
    ],
    "loss_slope": [
        "a = (p - y) / (p * (1 - p)); b = a * p * (1 - p); return a, b, b * x",
        "return (1 - y) / (1 - p) - y / p, p - y, (p - y) * x",
    ],
    "squared_error_slope": [
        "return p - y, (p - y) * (p - p**2)",
        "r = y - p; return -r, -r * p * (1 - p)",
    ],
    "logistic_gradient": [
        "p = sigmoid(X @ w); return (p - y) @ X / len(y)",
        "r = sigmoid(X @ w) - y; return (X * r[:, None]).mean(axis=0)",
        "n, d = X.shape; p = sigmoid(X @ w); return 1 / n * X.T @ (p - y)",
    ],
    "logistic_hessian": [
        "p = sigmoid(X @ w); S = np.diag(p * (1 - p)); return X.T @ S @ X / len(X)",
        "p = sigmoid(X @ w); s = p * (1 - p); return X.T @ (X * s[:, None]) / len(X)",
        "p = sigmoid(X @ w); return np.einsum('n,ni,nj->ij', p * (1 - p), X, X) / len(p)",
    ],
    "safe_step": [
        "H = X.T @ X / (4 * len(X)); return 2 / np.linalg.eigvalsh(H).max()",
        "H = logistic_hessian(X, np.zeros(X.shape[1])); return 2 / np.linalg.eigvalsh(H)[-1]",
        "s = np.linalg.svd(X, compute_uv=False); L = 0.25 * s[0] ** 2 / len(X); return 2 / L",
    ],
    "fit_logistic": [
        "w = np.zeros(X.shape[1]); path = [w]\nfor _ in range(n_steps): "
        "g = logistic_gradient(X, y, w); g[:-1] += 2 * penalty * w[:-1]; w = w - step * g; "
        "path.append(w)\nreturn np.array(path)",
        "d = X.shape[1]; mask = np.ones(d); mask[-1] = 0; W = np.zeros((n_steps + 1, d))\n"
        "for t in range(1, n_steps + 1): w = W[t - 1]; "
        "W[t] = w - step * (logistic_gradient(X, y, w) + 2 * penalty * mask * w)\nreturn W",
        "w = np.zeros(X.shape[1]); rows = [w.copy()]\nfor i in range(n_steps): "
        "reg = 2 * penalty * w; reg[-1] = 0; w -= step * (logistic_gradient(X, y, w) + reg); "
        "rows.append(w.copy())\nreturn np.vstack(rows)",
    ],
    "newton_step": [
        "g = logistic_gradient(X, y, w); H = logistic_hessian(X, w); "
        "return w - np.linalg.solve(H, g)",
        "return w - np.linalg.inv(logistic_hessian(X, w)) @ logistic_gradient(X, y, w)",
        "d = np.linalg.solve(logistic_hessian(X, w), -logistic_gradient(X, y, w)); return w + d",
    ],
    "decision_boundary": [
        "n = np.sqrt(w @ w); t = np.log(threshold) - np.log(1 - threshold); "
        "return w / n, (t - b) / n",
        "n = np.sqrt((w**2).sum()); odds = threshold / (1 - threshold); "
        "return w / n, -(b - np.log(odds)) / n",
    ],
    "softmax": [
        "Z = Z - Z.max(axis=-1, keepdims=True); E = np.exp(Z); "
        "return E / E.sum(axis=-1)[..., None]",
        "m = Z.max(axis=-1)[..., None]; E = np.exp(Z - m); E /= E.sum(axis=-1)[..., None]; "
        "return E",
    ],
    "softmax_gradient": [
        "P = softmax(X @ W.T); Y = np.eye(len(W))[labels]; return (P - Y).T @ X / len(X)",
        "P = softmax(X @ W.T); Y = np.zeros_like(P); Y[np.arange(len(labels)), labels] = 1; "
        "return (P - Y).T @ X / len(labels)",
        "P = softmax(X @ W.T)\nfor i, k in enumerate(labels): P[i, k] -= 1\n"
        "return (X.T @ P).T / len(X)",
    ],
}

# Each list begins with the most popular.
NAMES = (
    "result tmp val out term res a1 num denom part value temp s1 t1 aux total inner expr numerator "
    "denominator first second factor scaled vec mat arr top bottom piece q u1 v1 ans calc item"
)
VERBS = "compute, calculate, get, now find, work out, first compute, we need, this is"
COMMENTS = (
    "use the formula from above, chain rule, for numerical stability, avoid overflow, "
    "average over the samples, return the result, from the lecture notes, check the shapes, "
    "vectorised version, see the hint, not sure about this, should match the example"
)
