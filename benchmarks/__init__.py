"""Speed goals and slow checks. Run each from the checkout's root: python -m benchmarks.NAME"""

import os

# The runner gives a submission one thread, so whatever it is compared with gets one too.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[_variable] = "1"
os.environ["MPLBACKEND"] = "Agg"
