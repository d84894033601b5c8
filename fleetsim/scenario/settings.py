"""The keys of a scenario file, with their defaults and allowed values."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """Frozen settings that refuse unknown keys, NaN and infinity when built."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class TableSettings(Settings):
    file: str | None = None
    columns: dict[str, str] = {}


class FleetSettings(TableSettings):
    trucks: int | None = Field(None, ge=1)
    speed: float = Field(gt=0)
    curb_weight_kg: float = Field(10_700, gt=0)
    capacity_kg: float | None = Field(None, gt=0)
    battery_kwh: float | None = Field(None, gt=0)
    charge_kw: float = Field(150, gt=0)
    energy_noise: float | None = Field(None, ge=0, le=1)
    risk: float = Field(0.01, gt=0, lt=1)
    loading_minutes: float = Field(0, ge=0)
    unloading_minutes: float = Field(0, ge=0)
    rolling_resistance: float = Field(0.008, ge=0)
    drag_area_m2: float = Field(5.6, ge=0)
    efficiency: float = Field(0.88, gt=0, le=1)
    recuperation: float = Field(0.6, ge=0, le=1)


class DemandSettings(TableSettings):
    request_epochs: int | None = Field(None, ge=1)
    weight_kg: float = Field(0, ge=0)
    due_minutes: float | None = Field(None, gt=0)


class DecisionSettings(Settings):
    interval: float = Field(0, ge=0)
    max_allocations: int | None = Field(None, ge=1)


class PriceSettings(Settings):
    truck_hour: float = Field(0, ge=0)
    distance: float = Field(0, ge=0)
    kwh: float = Field(0, ge=0)


class ScenarioSettings(Settings):
    name: str
    problem: Literal["dispatch", "routing"]
    distance_unit: Literal["km", "mi"] = "km"
    horizon: float | None = Field(None, gt=0)
    energy_weight: float = Field(0, ge=0)  # minutes of service that one kWh is worth, in dispatch
    sites: TableSettings = TableSettings()
    travel: TableSettings = TableSettings()
    fleet: FleetSettings
    demand: DemandSettings = DemandSettings()
    decisions: DecisionSettings = DecisionSettings()
    prices: PriceSettings = PriceSettings()
    generate: dict[str, Any] | None = None  # checked by the generator, which owns its keys

    @property
    def energy_noise(self) -> float:
        """A leg's deviation as a share of its energy. By default only routing with a battery has any."""
        if self.fleet.energy_noise is not None:
            return self.fleet.energy_noise
        return 0.1 if self.problem == "routing" else 0.0
