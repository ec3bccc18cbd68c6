"""Which R a port follows."""

from dataclasses import KW_ONLY, dataclass, replace

from pyport.core.growth import Shuffle
from pyport.errors import ParityWarning, check_choice, warn
from pyport.rbase.collation import Collation
from pyport.rbase.generators import RngKind
from pyport.rbase.random import RandomStream, SampleKind
from pyport.rbase.releases import DEFAULT_RELEASE, Platform, Release, find_release


@dataclass(frozen=True)
class RSetup:
    """The R that a script ran in. A port states it once, and takes its random streams from it.

    Every call that is given such a stream follows this R.

    Attributes:
        xgboost: The release of R's xgboost package, from "0.90" to "3.2". "1.7" means 1.7.6.
        collation: The order of text: "icu" as in most of R's locales, "bytes" as in `C`.
        platform: Where R ran, which decides the C++ library that shuffles the columns. "linux" and
            "windows" stand for the GCC of the release's day. "gcc4" (up to 6), "gcc7" (7 to 10) and
            "gcc11" (11 and later) name another.
    """

    xgboost: str = DEFAULT_RELEASE
    _: KW_ONLY
    collation: Collation = "icu"
    platform: Platform = "linux"

    def __post_init__(self) -> None:
        find_release(self.xgboost)
        check_choice("collation", self.collation, Collation)
        check_choice("platform", self.platform, Platform)

    @property
    def release(self) -> Release:
        return find_release(self.xgboost)

    @property
    def shuffle(self) -> Shuffle:
        if self.platform == "linux":
            return self.release.linux_shuffle
        if self.platform == "windows":
            return self.release.windows_shuffle
        return "llvm" if self.platform == "macos" else self.platform

    def set_seed(
        self,
        seed: int,
        *,
        sample_kind: SampleKind = "Rejection",
        kind: RngKind = "Mersenne-Twister",
    ) -> RandomStream:
        """`set.seed` in this R."""
        return RandomStream(seed, sample_kind=sample_kind, kind=kind, r=self)


def setup_of_call(
    rng: RandomStream, r_xgboost: str | None = None, collation: Collation | None = None
) -> RSetup:
    """The R that a call follows: its stream's, except for what its own arguments say."""
    r = rng.r or RSetup()
    if r_xgboost is not None:
        r, rng.last_release = replace(r, xgboost=r_xgboost), r_xgboost
    elif rng.r is None and rng.last_release not in (None, r.xgboost):
        warn(
            f"this call follows R xgboost {r.xgboost}, the default, but an earlier one on its "
            f"stream followed {rng.last_release}; state the release once, with "
            f'rng = pyport.RSetup("{rng.last_release}").set_seed(...)',
            ParityWarning,
        )
    return r if collation is None else replace(r, collation=collation)
