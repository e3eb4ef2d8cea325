"""macOS asks the user before a program first uses a camera, and OpenCV fails without waiting to hear."""

import ctypes
import logging
import sys
import time

from rtrecog.errors import UserError

log = logging.getLogger(__name__)

FRAMEWORK = "/System/Library/Frameworks/AVFoundation.framework/AVFoundation"
UNDECIDED, RESTRICTED, DENIED, ALLOWED = range(4)  # AVAuthorizationStatus
PATIENCE = 120.0  # seconds


def newly_permitted() -> bool:
    """Call it after an opening has failed. True if macOS was asking, and the user has now said yes."""
    if sys.platform != "darwin" or _status() == ALLOWED:
        return False
    if _status() == UNDECIDED:
        log.warning("macOS is asking whether this terminal may use the camera. Waiting for your answer.")
    deadline = time.monotonic() + PATIENCE
    while _status() == UNDECIDED and time.monotonic() < deadline:
        time.sleep(0.1)
    if _status() != ALLOWED:
        raise UserError(
            "macOS has not let this terminal use the camera: allow it in System Settings, "
            "under Privacy & Security, Camera."
        )
    return True


def _status() -> int:
    """`[AVCaptureDevice authorizationStatusForMediaType:AVMediaTypeVideo]`."""
    library, pointer = ctypes.CDLL(FRAMEWORK), ctypes.c_void_p
    by_name = ctypes.CFUNCTYPE(pointer, ctypes.c_char_p)
    device = by_name(("objc_getClass", library))(b"AVCaptureDevice")
    question = by_name(("sel_registerName", library))(b"authorizationStatusForMediaType:")
    send = ctypes.CFUNCTYPE(ctypes.c_long, pointer, pointer, pointer)(("objc_msgSend", library))
    return int(send(device, question, pointer.in_dll(library, "AVMediaTypeVideo")))
