"""DICOM images as a viewer shows them, through pydicom. No tag's value leaves this module."""

import hmac
import os
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps

from stylediff.data.decoded import Decoded, UnreadableImage, reading_as, require_formats, require_size
from stylediff.data.tones import between, stretched

# Never stored, so that nobody can test a guessed ID against a pseudonym.
_KEY = os.urandom(32)


class Scan:
    def __init__(self, file: IO[bytes]) -> None:
        require_formats("DICOM", "pydicom", "imagecodecs")
        import pydicom

        with reading_as("DICOM"):
            self._file, self._tags = file, pydicom.dcmread(file, stop_before_pixels=True, force=True)
            if "SOPClassUID" not in self._tags and not self._tags.file_meta:
                raise UnreadableImage("not a DICOM file, or a damaged one")

    def __len__(self) -> int:
        """Its frames. Reports, plans and directories have none."""
        return int(self._tags.get("NumberOfFrames") or 1) if self._tags.get("Rows") else 0

    @property
    def patient(self) -> str:
        """A pseudonym that holds for as long as this process runs."""
        identity = self._tags.get("PatientID") or self._tags.get("StudyInstanceUID")
        return "patient-" + hmac.digest(_KEY, str(identity).encode(), "sha256").hex()[:12] if identity else ""

    def read(self, frame: float) -> Decoded:
        """Frames count from 1."""
        from pydicom import pixels

        with reading_as("DICOM"):
            if not 1 <= frame <= len(self):
                raise UnreadableImage(f"a DICOM file with {len(self)} pictures")
            tags, index = self._tags, int(frame) - 1
            require_size(tags.Columns, tags.Rows)
            stored = self._stored(index)
            if tags.PhotometricInterpretation == "PALETTE COLOR":
                colours = pixels.apply_color_lut(stored, tags)[..., :3]
                # Some 16-bit palettes hold 8-bit colours.
                colours = colours >> 8 if colours.max() > 255 else colours
                return Decoded.of(Image.fromarray(colours.astype(np.uint8)), "DICOM")
            if stored.ndim == 3:
                picture, levels = stretched(stored, rgb=True)
                return Decoded.of(picture, "DICOM", levels)
            return self._grey(stored, index)

    def close(self) -> None:
        pass

    def _stored(self, index: int) -> Any:
        from pydicom import dcmread, pixels, uid

        self._file.seek(0)
        syntax = self._tags.file_meta.get("TransferSyntaxUID")
        if syntax in {None, uid.DeflatedExplicitVRLittleEndian}:
            whole = dcmread(self._file, force=True)
            whole.file_meta.TransferSyntaxUID = syntax or uid.ImplicitVRLittleEndian
            return pixels.pixel_array(whole, index=index)
        # pydicom's own plugins for these are several more packages, one of them under the GPL.
        decoders = {
            **dict.fromkeys([uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGExtended12Bit], "jpeg_decode"),
            **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "jpegls_decode"),
            **dict.fromkeys([uid.HTJ2K, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL], "jpeg2k_decode"),
        }
        if syntax in decoders:
            return self._decompressed(index, decoders[syntax])
        return pixels.pixel_array(self._file, index=index)

    def _decompressed(self, index: int, decoder: str) -> Any:
        import imagecodecs
        from pydicom import dcmread, encaps

        frame = encaps.get_frame(dcmread(self._file, force=True).PixelData, index, number_of_frames=len(self))
        values = getattr(imagecodecs, decoder)(frame)
        if not self._tags.PixelRepresentation:
            return values
        unused = 8 * values.itemsize - self._tags.BitsStored
        return (values << unused).view(f"i{values.itemsize}") >> unused

    def _grey(self, stored: Any, index: int) -> Decoded:
        from pydicom import pixels

        rescaling = self._of_frame("PixelValueTransformationSequence", index)
        values = pixels.apply_modality_lut(stored, rescaling)
        padding = self._tags.get("PixelPaddingValue")
        nodata = pixels.apply_modality_lut(np.array([padding]), rescaling)[0] if isinstance(padding, int) else None
        narrow = values.dtype == np.uint8 and self._tags.BitsStored < 8
        picture, levels = stretched(values.astype(np.uint16) if narrow else values, nodata=nodata)
        if (windowed := self._windowed(values, self._of_frame("FrameVOILUTSequence", index))) is not None:
            picture = Image.fromarray(np.rint(windowed).astype(np.uint8))
        levels = levels and levels._replace(bits=8 * stored.itemsize)
        if self._tags.PhotometricInterpretation == "MONOCHROME1":
            picture = ImageOps.invert(picture)
            levels = levels and levels._replace(mean=2 ** self._tags.get("BitsStored", 0) - 1 - levels.mean)
        return Decoded.of(picture, "DICOM", levels)

    def _windowed(self, values: Any, tags: Any) -> Any:
        """By the file's first window or table, unless that shows nothing."""
        from pydicom import pixels

        if tags.get("WindowCenter") is not None and tags.get("WindowWidth"):
            centre, width = (float(np.ravel(tags.get(name))[0]) for name in ("WindowCenter", "WindowWidth"))
            tones = between(values.astype(np.float32), centre - width / 2, centre + width / 2)
        elif tags.get("VOILUTSequence"):
            white = 2 ** tags.VOILUTSequence[0].LUTDescriptor[2] - 1
            tones = between(pixels.apply_voi(np.rint(values).astype(np.int32), tags).astype(np.float32), 0, white)
        else:
            return None
        return tones if tones.std() > 1 else None

    def _of_frame(self, sequence: str, index: int) -> Any:
        """Enhanced files keep a frame's tags in functional groups."""
        own = self._tags.get("PerFrameFunctionalGroupsSequence", [])[index : index + 1]
        groups = [*own, *self._tags.get("SharedFunctionalGroupsSequence", [])]
        return next((group[sequence][0] for group in groups if group.get(sequence)), self._tags)
