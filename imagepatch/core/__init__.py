"""What every part shares: errors, results, limits, trees and the record as data. Standard library only.

Others may use every module.
"""
