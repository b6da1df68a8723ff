"""A classifier that workers can import, and that misbehaves on request."""

import os
import time

from sklearn.linear_model import LogisticRegression


class Treacherous(LogisticRegression):
    """Misbehaves as its C says: 2 raises, 3 kills its worker, 4 hangs, and 5 kills its worker only once."""

    def fit(self, X, y):
        if self.C == 2:
            raise RuntimeError("no luck")
        if self.C == 4:
            time.sleep(600)
        if self.C == 5 and not os.path.exists(mark := os.environ["DIED_ONCE"]):  # noqa: PTH110
            os.close(os.open(mark, os.O_CREAT))
            os._exit(1)
        if self.C == 3:
            os._exit(1)
        return super().fit(X, y)
