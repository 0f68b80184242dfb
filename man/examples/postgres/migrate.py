"""Applies the files under migrations/ that the database has not seen, in the order of their names."""

from pathlib import Path

from clients import sql

sql("set client_min_messages = warning; create table if not exists migrations (name text primary key)")
applied = sql("select name from migrations").splitlines()
for file in sorted(Path("migrations").glob("*.sql")):
    if file.name not in applied:
        sql(f"insert into migrations values (:'name');\n{file.read_text()}", name=file.name)
        print("applied", file.name)
