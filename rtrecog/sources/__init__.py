"""Frames from cameras, streams, recordings and folders. Import this before OpenCV."""

import os
from importlib import import_module

from rtrecog.errors import UserError

# Without it Windows takes many seconds to open a webcam. OpenCV reads it as it loads.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

try:
    import_module("cv2")
except ImportError as error:
    if "cannot open shared object file" not in str(error):
        raise
    raise UserError(
        f"OpenCV cannot load {str(error).partition(':')[0]}, which it needs even without a window. "
        "On Debian or Ubuntu, run `sudo apt install libgl1 libglib2.0-0`."
    ) from error
