"""What a designer does about findings: a play area, acceptances, seals and a teleport area."""
