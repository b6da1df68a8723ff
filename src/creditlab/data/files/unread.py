"""Recognising file formats that creditlab does not read, so that the error can say what to do."""

import re

from ...errors import UserError

_EXPORT = "Save the table as CSV or Parquet."
_UNPACK = "Unpack it, and name the unpacked file."
# How each starts, its name, and what to do.
_FORMATS = (
    (rb"RD[XAB][23]\n|[XB]\n\x00\x00\x00[\x02\x03]|A\n[23]\n\d+\n", "an R data file", "In R, use write.csv."),
    (rb"BZh[1-9]1AY&SY", "packed with bzip2, as some R data files are", f"{_UNPACK} From R, use write.csv."),
    (rb"\xfd7zXZ\x00", "packed with xz, as some R data files are", f"{_UNPACK} From R, use write.csv."),
    (rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|(?s:.{257})ustar[\x00 ]", "a 7z, RAR, zstd or tar archive", _UNPACK),
    (rb"SQLite format 3\x00", "an SQLite database", "Read it with data=sql data.url=sqlite:///FILE data.query=SQL."),
    (rb"\x00\x01\x00\x00Standard (?:Jet|ACE)", "an Access database", _EXPORT),
    (rb"ARROW1\x00|FEA1\x00", "a Feather file", _EXPORT),
    (rb"Obj\x01", "an Avro file", _EXPORT),
    (rb"\x89HDF\r\n|MATLAB \d", "an HDF5 or MATLAB file", _EXPORT),
    (rb"\x80[\x02-\x05]|\x93NUMPY", "a Python pickle or array", _EXPORT),
    (rb"\x00{12}\xc2\xea\x81\x63", "a SAS catalogue", "Name the data set, which ends in .sas7bdat."),
    (rb"\*\*COMPRESSED\*\*", "a SAS CPORT file", "In SAS, write it with the XPORT engine."),
    (rb"%PDF-", "a PDF document", _EXPORT),
    (rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*\"[^\"\n]*\"\s*:", "JSON", _EXPORT),
    (rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|table)\b", "XML or a web page", _EXPORT),
)


def refuse_known_format(name: str, start: bytes) -> None:
    for magic, what, fix in _FORMATS:
        if re.match(magic, start):
            raise UserError(f"'{name}' is {what}, which creditlab does not read as a table. {fix}")
