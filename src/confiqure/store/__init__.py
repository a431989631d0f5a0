"""SQL, migrations, the vault and jobs."""
