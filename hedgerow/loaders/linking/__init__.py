"""From papers and citations to keywords, KTA weights and predicted links."""

from hedgerow.loaders.linking.linker import DEFAULT_BUDGET, MAX_BUDGET, Linked, Rule, link_papers

__all__ = ["DEFAULT_BUDGET", "MAX_BUDGET", "Linked", "Rule", "link_papers"]
