create table jobs (id serial primary key, input text not null, result text);
