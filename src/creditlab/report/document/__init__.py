"""The development document: what a validator asks about one model, as one page."""

from .dossier import Decisions, Dossier, Standing
from .page import document_page

__all__ = ["Decisions", "Dossier", "Standing", "document_page"]
