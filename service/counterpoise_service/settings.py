"""Every setting of the service. Each is read from the variable `COUNTERPOISE_<NAME>`."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

if TYPE_CHECKING:
    from counterpoise.tables import Limits


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="COUNTERPOISE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default=1, ge=1)
    data_dir: Path = Path("~/.counterpoise")
    database_url: str | None = Field(default=None, repr=False)
    scheduler: str | None = None

    job_slots: int = Field(default=2, ge=0)
    job_attempts: int = Field(default=3, ge=1)
    lease_seconds: float = Field(default=10, ge=1)
    warm_up: bool = True
    log_requests: bool = True

    max_upload_bytes: int = Field(default=32 << 30, gt=0)
    max_body_bytes: int = Field(default=256 << 20, gt=0)
    max_options_bytes: int = Field(default=16 << 20, gt=0)
    max_options_values: int = Field(default=250_000, gt=0)
    max_table_bytes: int = Field(default=32 << 30, gt=0)
    max_columns: int = Field(default=10_000, gt=0)
    max_classes: int | None = Field(default=None, ge=2, le=1000)
    max_json_depth: int = Field(default=32, gt=1)
    max_request_rows: int = Field(default=1_000_000, gt=0)
    max_request_cells: int = Field(default=100_000_000, gt=0)
    max_reply_probabilities: int = Field(default=10_000_000, gt=0)
    max_queued_jobs: int = Field(default=1000, gt=0)
    max_requests_per_second: int = Field(default=50_000, gt=0)
    max_job_memory_bytes: int | None = Field(default=None, gt=0)
    client_timeout_seconds: float = Field(default=60, gt=0)
    model_cache_bytes: int = Field(default=1 << 30, gt=0)

    @field_validator("port", mode="before")
    @classmethod
    def _unless_a_link(cls, port: object) -> object:
        """For a Service named counterpoise, Kubernetes sets this very variable to its address."""
        is_link = isinstance(port, str) and port.startswith(("tcp://", "udp://", "sctp://"))
        return cls.model_fields["port"].default if is_link else port

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @property
    def scratch_dir(self) -> Path:
        """Where uploads wait to be read; the system's temporary folder may live in memory."""
        return self.data_dir / "scratch"

    def table_limits(self, max_bytes: int) -> "Limits":
        from counterpoise.tables import Limits

        return Limits(
            max_bytes=max_bytes, max_columns=self.max_columns, max_json_depth=self.max_json_depth
        )
