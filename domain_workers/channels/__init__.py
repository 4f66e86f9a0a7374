"""The registry of evidence channels. Stored weights name products of channels in this order."""

from domain_workers.channels import coverage, graph, history, lexical, semantic, symbol, trace
from domain_workers.channels.channel import Channel, Feature
from domain_workers.reasons import channel_of
from domain_workers.registry import Registry

CHANNELS: Registry[Channel] = Registry(
    *(module.CHANNEL for module in (lexical, symbol, trace, graph, history, coverage, semantic))
)


def by_specificity() -> list[Channel]:
    return sorted(CHANNELS, key=lambda channel: -channel.specificity)


class _Declarations(dict[str, Feature]):
    def __missing__(self, name: str) -> Feature:
        """An undeclared feature is of its channel's usual kind. A prior means the same in any query."""
        if (source := channel_of(name)) in CHANNELS.names():
            self[name] = _completed(Feature(name), CHANNELS[source])
        else:
            self[name] = Feature(name, "raw" if source == "prior" else "none")
        return self[name]


def _completed(feature: Feature, channel: Channel) -> Feature:
    return feature._replace(
        transform=feature.transform or channel.transform, forms=feature.forms + channel.forms
    )


@CHANNELS.derived
def declarations() -> dict[str, Feature]:
    """Return a table that has the declaration of any feature, with its channel's defaults filled in."""
    return _Declarations(
        (one.name, _completed(one, channel)) for channel in CHANNELS for one in channel.features
    )


def declared_features() -> list[Feature]:
    return [feature for channel in CHANNELS for feature in channel.features]
