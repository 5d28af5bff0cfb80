"""Past work: what each project holds, its pictures, and its name and note."""
